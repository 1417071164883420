"""`diff --base`: renders the matrix at the merge base and in the working tree, and compares the two."""
