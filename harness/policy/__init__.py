"""Loads policies written in YAML and CEL, as checks beside the built-in rules."""
