"""The result types."""
