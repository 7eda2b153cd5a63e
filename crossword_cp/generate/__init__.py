"""Seeded makers of puzzles."""
