"""Trainable models of one base class, and their file format."""
