"""Helm failed, warned, or produced nothing."""
