"""The server's checks, declared per API type. Each module holds one subject in its `TABLE`."""
