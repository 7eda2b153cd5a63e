"""The same problem, written for solvers outside the project."""
