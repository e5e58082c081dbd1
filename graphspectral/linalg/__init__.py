"""Operators, block kernels and eigensolvers, on arrays."""
