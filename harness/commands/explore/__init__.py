"""Searches a chart's values for failures, by driving the pipeline."""
