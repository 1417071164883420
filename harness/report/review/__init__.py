"""What `diff` found, and the formats that it is written in."""
