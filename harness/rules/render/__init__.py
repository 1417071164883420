"""Helm failed, or produced nothing."""
