"""The public data sets: where each comes from, how it is read, and what was published on it."""
