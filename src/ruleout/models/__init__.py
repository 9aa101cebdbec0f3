"""Risk models. Import each from its own module, so that only its libraries are loaded."""
