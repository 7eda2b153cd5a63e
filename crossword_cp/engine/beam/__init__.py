"""A beam search for high scores, guided by belief propagation. docs/engine.md explains it."""
