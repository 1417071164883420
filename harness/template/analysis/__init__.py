"""Finds which values a chart's templates read and under which conditions, without rendering them."""
