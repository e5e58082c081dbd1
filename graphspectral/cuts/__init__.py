"""Scores, rounding, sweeps and refinement, on arrays only."""
