"""Implements the commands on top of the engine, with one module or package for each."""
