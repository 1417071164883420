"""Times helm-harness against Helm alone. Run `make bench`, or `python -m benchmarks --help`."""
