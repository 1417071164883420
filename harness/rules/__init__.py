"""A Release becomes Findings: a folder per family, a small file per subject, one registry."""
