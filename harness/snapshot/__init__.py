"""Stores releases as snapshots, hides their Secrets, and compares them field by field."""
