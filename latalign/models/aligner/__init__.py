"""The latent aligner as a model: its settings, training, explanations and saved state."""
