"""Checks CustomResourceDefinitions themselves. Each module yields the faults of one part."""
