"""What every `rng` argument takes."""

import numpy as np

from graphspectral.runtime.errors import InputError, brief

type Seed = int | np.random.Generator | None


def generator_of(rng: Seed) -> np.random.Generator:
    """Return the generator that a seed stands for."""
    try:
        return np.random.default_rng(rng)
    except TypeError, ValueError:
        raise InputError(
            f"the seed must be a whole number from 0, a NumPy Generator or None, not {brief(rng)}"
        ) from None
