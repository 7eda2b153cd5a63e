"""Places the blocks as well as the letters. The engine fills each pattern of blocks."""
