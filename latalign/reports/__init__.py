"""Showing alignments and results in a terminal, a picture or a page."""
