"""A file per command, with `add_arguments(parser)` and `run(arguments) -> int`."""
