"""The engine, a decision at a time: the public `Engine`, and what is built on it."""
