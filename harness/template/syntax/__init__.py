"""Parses Go's text/template into a tree with positions."""
