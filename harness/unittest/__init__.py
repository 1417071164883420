"""Runs helm-unittest's suites with the real Helm."""
