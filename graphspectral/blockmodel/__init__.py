"""Stochastic block models: evidence for groups, and where each node belongs."""
