"""Finds the template line that wrote a faulty field, and the values key that filled it."""
