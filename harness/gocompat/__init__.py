"""Reads values as Go libraries do: YAML, durations, times, URLs, regular expressions, semver, quantities."""
