"""The page to print. `content` says what is on it, and `pdf` and `html` each set that."""
