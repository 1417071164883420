"""Holds the indexes of a release that many rules share. Get one with `release.derived`."""
