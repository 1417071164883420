"""What `diff` found, and a file for each format that it is written in."""
