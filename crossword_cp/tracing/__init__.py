"""A search step by step, from the backends' own events."""
