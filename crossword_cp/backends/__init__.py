"""The solvers. Each is one file, and one line in the registry."""
