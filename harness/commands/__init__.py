"""One module or package for each command. Each is a small user of the engine."""
