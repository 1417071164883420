"""Releases to files and back; masking; the structural diff."""
