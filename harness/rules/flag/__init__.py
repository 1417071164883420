"""Checks container flags, image references, and Go formatting that leaks into the output."""
