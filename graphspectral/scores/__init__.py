"""Cuts, modularity, conductance and agreement, on arrays."""
