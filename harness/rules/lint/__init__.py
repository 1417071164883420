"""Checks the chart itself: its metadata, values and YAML."""
