"""Measures which template branches a render reaches, without changing its output."""
