"""Holds one module for each format of `check`. Each has `write(report) -> str` and is found by its name."""
