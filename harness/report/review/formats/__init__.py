"""A file per format of the diff, found by its name. Each has `write(review) -> str`."""
