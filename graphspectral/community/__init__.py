"""Communities and cuts."""
