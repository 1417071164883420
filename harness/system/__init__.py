"""Wraps the operating system: files, the cache folder, child processes and installed programs."""
