"""A file per format, found by its name. Each has `write(report) -> str`."""
