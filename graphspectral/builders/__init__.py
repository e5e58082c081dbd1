"""Graphs that are made and not read: from vectors, or at random."""
