"""Holds one module for each format of `diff`. Each has `write(report) -> str` and is found by its name."""
