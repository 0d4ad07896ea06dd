"""Checking a text against its sources: each sentence's evidence, and the words that have none."""
