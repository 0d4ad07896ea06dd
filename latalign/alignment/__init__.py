"""Aligning a pair and adding up its score: the solvers, the weights and the sum."""
