"""Matching whole collections: a cheap retriever proposes partners and a model scores them."""
