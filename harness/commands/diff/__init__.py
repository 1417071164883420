"""`diff`: renders the cases on an old side, a merge base or another version, and on the new one."""
