"""The processes that keep a backend from harming the runner, or another run."""
