"""The jobs of the command line as functions: compute, draw, save."""
