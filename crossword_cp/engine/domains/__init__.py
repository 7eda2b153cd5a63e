"""The words that each site may still take, and how to get them back."""
