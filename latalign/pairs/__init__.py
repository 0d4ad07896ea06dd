"""Labelled pairs: what they mean, reading them from users, and splitting them."""
