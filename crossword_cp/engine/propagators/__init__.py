"""A file for each way of ruling words out. `fixpoint` lists them."""
