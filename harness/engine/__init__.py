"""Runs one case, with the cache, the workers and the suppressions around it."""
