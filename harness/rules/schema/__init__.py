"""Validates objects against the types of their version, and custom resources against their CRD."""
