"""Places the blocks as well as the letters.

`solver` runs the methods of a `Designer`. That of `blocks_first` makes patterns of blocks for the
engine to fill, and that of `freeform` lays the user's words across each other.
"""
