"""What the API server refuses beyond the schema, and the versions that it serves."""
