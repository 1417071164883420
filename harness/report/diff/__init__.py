"""Holds the report of `diff` and the formats that it is written in."""
