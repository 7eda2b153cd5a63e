"""Counts and lists that outlast a process, or need more than one machine."""
