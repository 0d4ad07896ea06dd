"""Score pairs of texts by latent word alignment, and see exactly why."""

__version__ = "1.0.0"
