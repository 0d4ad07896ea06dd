"""Labelled pairs: the public tasks, and splitting them."""
