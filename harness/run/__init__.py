"""The one pipeline: plan, render, check and compare, in parallel."""
