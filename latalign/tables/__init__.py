"""Tables as people save them: reading, recognising their columns, and writing."""
