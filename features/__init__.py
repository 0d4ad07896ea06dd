"""Compiled feature functions of a link, an unaligned word or a whole pair."""
