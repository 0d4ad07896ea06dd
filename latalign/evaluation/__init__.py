"""Metrics, cross-validation and comparisons, for any model."""
