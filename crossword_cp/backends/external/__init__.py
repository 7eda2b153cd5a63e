"""Adapters that make backends of other people's functions and programs."""
