"""Builds a chart's missing dependencies, outside its folder."""
