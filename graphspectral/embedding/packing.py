"""Setting the pictures of components side by side."""

import numpy as np

from graphspectral.core.arrays import Array


def shelved(boxes: Array, row_length: float) -> Array:
    """Return the centres of boxes, given by width and height, that fill rows in their order."""
    centres, left, bottom, tallest = [], 0.0, 0.0, 0.0
    for width, height in boxes.tolist():
        if left + width > row_length:
            left, bottom, tallest = 0.0, bottom + tallest, 0.0
        centres.append((left + width / 2, bottom + height / 2))
        left, tallest = left + width, max(tallest, height)
    return np.array(centres).reshape(-1, 2)
