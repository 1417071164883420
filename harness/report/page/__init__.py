"""Builds the self-contained HTML page of `check` and `diff`."""
