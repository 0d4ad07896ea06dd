"""Online learning of link scores, with the alignment as a latent variable."""
