"""Laplacians and their eigenpairs."""
