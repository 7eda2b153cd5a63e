"""Puzzle files and word lists."""
