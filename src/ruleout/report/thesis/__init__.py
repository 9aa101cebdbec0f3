"""The figures, the page and the printed table of a reproduction."""
