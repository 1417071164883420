"""The machine: files, the cache folder, child processes and installed programs."""
