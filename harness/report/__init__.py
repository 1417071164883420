"""Writes findings and diffs as text, JSON, JUnit, SARIF, GitHub annotations, Markdown and HTML."""
