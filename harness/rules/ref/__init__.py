"""Checks the references between objects: names, namespaces, keys, ports and selectors."""
