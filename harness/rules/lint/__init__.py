"""What is wrong with the chart itself: its metadata, values and YAML."""
