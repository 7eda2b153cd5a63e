"""One limited, checked run of one backend, as `solve`, `compare`, `bench` and `validate` use."""
