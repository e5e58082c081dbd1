"""Coordinates and features for nodes."""
