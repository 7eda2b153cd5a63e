"""Checking a proof against a puzzle. Nothing here is shared with the engine or with `Problem`."""
