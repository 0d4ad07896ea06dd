"""Runs several methods over tasks and seeds: the work behind `bench`."""
