"""Findings and diffs as text, JSON, JUnit, SARIF, GitHub, Markdown and HTML."""
