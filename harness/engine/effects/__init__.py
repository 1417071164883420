"""Finds what a value or a cluster changes in the output, by rendering the case again."""
