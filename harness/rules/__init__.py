"""Holds the built-in rules: a folder for each family, a file for each subject, and one registry."""
