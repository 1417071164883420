"""One self-contained HTML page, for `check` and for `diff`."""
