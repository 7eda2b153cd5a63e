"""One limited, checked run."""
