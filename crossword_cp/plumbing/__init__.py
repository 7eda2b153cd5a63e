"""Files, text and tables. Nothing here knows what a crossword is."""
