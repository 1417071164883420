"""A Case becomes a Release: the helm process, the discovery endpoint, template lines."""
