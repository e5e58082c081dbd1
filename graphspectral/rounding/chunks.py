"""Cutting a tall array into pieces that fit the cache."""

from graphspectral.core.arrays import Array

_CHUNK_VALUES = 2**17


def row_chunks(points: Array) -> list[slice]:
    """Cut the rows by the shape alone, so that results ignore the number of threads."""
    step = max(_CHUNK_VALUES // max(points.shape[1], 1), 8 * points.shape[1])
    return [slice(start, start + step) for start in range(0, len(points), step)]
