"""A fill, all fills or the best one, put together from searches."""
