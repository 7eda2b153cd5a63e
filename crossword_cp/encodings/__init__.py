"""A problem in other solvers' languages, for backends and for `export` alike."""
