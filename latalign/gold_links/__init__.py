"""The model that learns from links made by people."""
