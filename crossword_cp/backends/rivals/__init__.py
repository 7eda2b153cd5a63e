"""What the adapters of other solvers share, so that each can be at its best."""
