"""Trainable models behind one protocol, and their file format."""
