"""Connects cases to their snapshots: masks a render, finds the stored snapshot, and compares the two."""
