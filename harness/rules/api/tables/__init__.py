"""Declares the server's checks for each API type. Each module holds one subject in its `TABLE`."""
