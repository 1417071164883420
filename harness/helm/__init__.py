"""Runs the Helm program: its command lines, the discovery endpoint that it talks to, and its output."""
