"""PyTorch Siamese baselines, behind the same model protocol as the aligner."""
