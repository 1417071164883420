"""References between objects: names, namespaces, keys, ports and selectors."""
