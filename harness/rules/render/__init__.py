"""Reports that Helm failed, warned, or produced nothing."""
