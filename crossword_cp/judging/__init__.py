"""Checking fills and claims, and explaining why there is no fill."""
