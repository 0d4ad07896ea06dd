"""Word aligners that learn from links made by people."""
