"""Models a chart as Helm loads it: its files, values, dependencies and subcharts."""
