"""Dynamic programming, for grids whose necks are narrow."""
