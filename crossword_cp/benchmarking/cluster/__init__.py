"""Running on Dask distributed."""
