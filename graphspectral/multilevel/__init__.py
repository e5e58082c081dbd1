"""Coarsening a graph, and moving its nodes and groups for an objective."""
