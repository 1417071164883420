"""Mutates valid manifests and lists where our rules and the real API server disagree."""
