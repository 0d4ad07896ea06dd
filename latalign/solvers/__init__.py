"""Exact solvers for the one-to-one alignment of two texts."""
