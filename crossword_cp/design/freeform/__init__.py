"""Free-form designs, whose entries are exactly the user's words.

`layout` and `moves` find well-crossed ones, `exhaustive` lists them all, and `designer` runs both.
"""
