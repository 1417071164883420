"""Checks the change from the previous release for what the server refuses and for what loses data."""
