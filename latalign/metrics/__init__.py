"""Figures of merit, from labels and outputs alone."""
