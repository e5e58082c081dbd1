"""The result types, and scores by node name."""
