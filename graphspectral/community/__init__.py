"""The public searches for communities."""
