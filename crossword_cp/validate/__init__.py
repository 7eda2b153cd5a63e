"""Testing a solver against a reference, on puzzles made to break it."""
