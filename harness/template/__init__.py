"""Works with Go templates: their syntax, the values that they use, source maps and coverage."""
