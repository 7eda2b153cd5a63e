"""A file for each format of puzzle."""
