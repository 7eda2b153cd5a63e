"""Grids, sites, words and results, shared by every backend. No I/O."""
