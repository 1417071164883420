"""The pytest plugin: a thin front end on the pipeline."""
