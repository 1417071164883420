"""YAML and CEL policies, loaded as checks beside the built-in rules."""
