"""Reports what the API server refuses beyond the schema, and the versions that it does not serve."""
