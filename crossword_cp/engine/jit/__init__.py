"""Kernels are plain Python. This turns them into machine code, or runs them as they are."""
