"""Judges what a new version of a chart does to the values that a case gives it."""
