"""Finds the releases that a repository already declares: a module for each tool that can declare them."""
