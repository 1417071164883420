"""Defines the snapshot rules. The comparison itself is in `engine/snapshots/`."""
