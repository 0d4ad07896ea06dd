"""The jobs as Python functions: what `cli` is to the command line."""
