"""Learning: the one trainer, its optimisers, and the losses and steps that it runs."""
