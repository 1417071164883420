"""Checks a case as an upgrade: of the base or the snapshot, and of its own install."""
