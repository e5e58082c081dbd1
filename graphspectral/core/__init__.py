"""`Graph`, and passes over its names, components and rows."""
