"""Searches a chart's values for faults, by rendering and checking generated cases."""
