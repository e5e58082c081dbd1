"""Results out, in formats that other tools open."""
