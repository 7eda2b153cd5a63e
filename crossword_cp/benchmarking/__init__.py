"""Suites: running them, keeping their records, and reporting on them."""
