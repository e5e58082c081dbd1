"""Operators, block kernels, coarsening and eigensolvers, on arrays only."""
