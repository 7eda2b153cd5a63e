"""One search tree, and the threads that run several."""
