"""Finds releases that install, and then do not work."""
