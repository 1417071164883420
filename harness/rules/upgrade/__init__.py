"""The change from the previous release: what the server refuses, and what it accepts but loses data."""
