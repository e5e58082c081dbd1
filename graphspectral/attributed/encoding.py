"""From counts, numbers and categories to a few dense columns on one scale."""

from collections import Counter
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import scipy.sparse as sp

from graphspectral.attributed.reduction import leading_axes
from graphspectral.core.arrays import Array
from graphspectral.core.names import positions_by_name
from graphspectral.linalg.tall import row_chunks, times
from graphspectral.rounding.rotation import unit_rows
from graphspectral.runtime.errors import InputError, listing
from graphspectral.runtime.threads import in_parallel

_MOST_COLUMNS = 128
_MOST_SAMPLED = 50_000
_LEAST_WORDS = 20  # fewer columns are measurements, however many zeros they hold


@dataclass(frozen=True, eq=False)
class Encoding:
    """How features become rows, fixed so that newcomers' can be treated alike."""

    levels: Mapping[Hashable, list[Any] | None] | None
    """For each column of a table, its categories, or None if it holds numbers."""
    middles: Array | None
    """Each number's median; None if the matrix holds counts."""
    scales: Array
    """Each number's typical distance from that, or each count's inverse document frequency."""
    axes: Array | None = None
    centre: Array | None = None

    def rows(self, features: Any) -> Array:
        """Encode what `aligned` returns. A node of which nothing is known gets zeros."""
        if isinstance(features, dict) != (self.levels is not None):
            kind = "a matrix" if self.levels is None else "a table"
            raise InputError(f"the earlier features were {kind}, so these must be one too")
        return self._reduced(*self._scaled(*_split(features, self.levels)))

    def _scaled(self, numbers: Any, tags: sp.csr_array) -> tuple[Any, Array]:
        """Return the matrix before it is reduced, and which rows hold anything."""
        if numbers.shape[1] != len(self.scales):
            raise InputError(f"the features need {len(self.scales):,} columns, as before")
        if self.middles is None:
            matrix = _weighted_counts(numbers, self.scales)
            is_known = np.diff(matrix.indptr) > 0
        else:
            matrix, is_known = _standardized(numbers, self.middles, self.scales)
        if tags.shape[1]:
            matrix = sp.hstack([sp.csr_array(matrix), tags], format="csr", dtype=np.float32)
        return matrix, is_known | (np.diff(tags.indptr) > 0)

    def _reduced(self, matrix: Any, is_known: Array) -> Array:
        rows: Any = matrix if self.axes is None else times(matrix, self.axes)
        rows = rows.toarray() if sp.issparse(rows) else rows
        rows -= self.centre
        rows[~is_known] = 0
        # A long text says no more of its author than a short one.
        return unit_rows(rows) if self.middles is None else np.asarray(rows)


def encode(features: Any, rng: np.random.Generator) -> tuple[Encoding, Array]:
    """Choose an encoding for what `aligned` returns, and give it with the rows that it makes."""
    levels = None
    if isinstance(features, dict):
        levels = {name: _levels(values) for name, values in features.items()}
    numbers, tags = _split(features, levels)
    if sp.issparse(numbers) and numbers.shape[1] < _LEAST_WORDS:
        numbers = numbers.toarray()
    if sp.issparse(numbers) or _are_counts(numbers):
        numbers = sp.csr_array(numbers)
        n_holders = np.bincount(numbers.indices, numbers.data > 0, numbers.shape[1])
        encoding = Encoding(levels, None, 1 + np.log((1 + numbers.shape[0]) / (1 + n_holders)))
    else:
        encoding = Encoding(levels, *_middles_and_scales(_sample(numbers)))
    matrix, is_known = encoding._scaled(numbers, tags)
    if not is_known.any():
        raise InputError("the features hold no number, and no category that two nodes share")
    sample, axes = _sample(matrix if is_known.all() else matrix[is_known]), None
    centre = np.asarray(sample.mean(axis=0), np.float32)
    if matrix.shape[1] > _MOST_COLUMNS and (sample.min() or sample.max()):
        axes = leading_axes(sample, _MOST_COLUMNS, rng)
        centre = centre @ axes
    encoding = replace(encoding, axes=axes, centre=centre)
    return encoding, encoding._reduced(matrix, is_known)


def _sample(matrix: Any) -> Any:
    step = 1 + matrix.shape[0] // _MOST_SAMPLED
    return matrix if step == 1 else matrix[::step]


def _are_counts(numbers: Array) -> bool:
    sample = _sample(numbers)
    return bool(
        sample.shape[1] >= _LEAST_WORDS and not (sample < 0).any() and np.mean(sample > 0) < 0.5
    )


def _weighted_counts(counts: Any, rarities: Array) -> sp.csr_array:
    """Return tf-idf in rows of length 1, with about the logarithm of each count."""
    from sklearn.utils.sparsefuncs_fast import inplace_csr_row_normalize_l2

    matrix = sp.csr_array(counts, copy=True)
    values = np.where(np.isfinite(matrix.data), matrix.data, 0)
    matrix.data = np.arcsinh(3 * values) * rarities.astype(np.float32)[matrix.indices]
    matrix.eliminate_zeros()
    inplace_csr_row_normalize_l2(matrix)
    return matrix.astype(np.float32, copy=False)


def _middles_and_scales(sample: Array) -> tuple[Array, Array]:
    middles, scales = np.zeros(sample.shape[1]), np.ones(sample.shape[1])
    for i, column in enumerate(sample.T):
        if len(known := column[np.isfinite(column)]):
            middles[i] = np.median(known)
            distances = abs(known - middles[i])
            scales[i] = 2 * np.median(distances[distances > 0]) if distances.any() else 1
    return middles, scales


def _standardized(numbers: Any, middles: Array, scales: Array) -> tuple[Array, Array]:
    """Centre and scale. The arcsinh leaves usual values as they are, and draws outliers in."""
    numbers = numbers.toarray() if sp.issparse(numbers) else numbers
    rows, is_known = np.empty(numbers.shape, np.float32), np.empty(len(numbers), bool)

    def standardize(chunk: slice) -> None:
        is_there = np.isfinite(numbers[chunk])
        scaled = np.where(is_there, (numbers[chunk] - middles) / scales, 0).clip(-1e30, 1e30)
        rows[chunk], is_known[chunk] = np.arcsinh(scaled.astype(np.float32)), is_there.any(axis=1)

    in_parallel(standardize, row_chunks(numbers))
    return rows, is_known


def _levels(values: Any) -> list[Any] | None:
    """Return the categories or tags that several nodes have, or None for numbers and dates."""
    if as_numbers(values) is not None:
        return None
    counts = Counter(tag for tags in _tags(values) for tag in tags)
    return [tag for tag, count in counts.items() if count > 1]


def as_numbers(values: Any) -> Array | None:
    """Return numbers or dates as floats, with nan for a gap; or None for anything else."""
    import pandas as pd

    column = pd.Series(values)
    column = column.convert_dtypes() if column.dtype == object else column
    if pd.api.types.infer_dtype(column) == "date":
        column = pd.to_datetime(column)
    if column.dtype.kind == "M":
        column = column - pd.Timestamp(0, tz=column.dt.tz)
    if column.dtype.kind == "m":
        column = column.dt.total_seconds()
    return column.to_numpy(float, na_value=np.nan) if column.dtype.kind in "biuf" else None


def _tags(values: Any) -> list[list[str]]:
    """Return what each node has: one category, a collection of tags, or nothing."""
    import pandas as pd

    cells = pd.Series(values, dtype=object)
    return [
        sorted(set(map(str, cell))) if pd.api.types.is_list_like(cell) else [str(cell)] * is_there
        for cell, is_there in zip(cells.tolist(), cells.notna().tolist(), strict=True)
    ]


def _split(features: Any, levels: Any) -> tuple[Any, sp.csr_array]:
    """Return the numbers as a matrix, and a column of zeros and ones for each category."""
    if levels is None:
        return features, sp.csr_array((features.shape[0], 0))
    if missing := [name for name in levels if name not in features]:
        raise InputError(f"the features lack {listing(missing)}, which the earlier ones had")
    size = len(next(iter(features.values()), ()))
    numbers, indicators = [np.empty((size, 0))], [sp.csr_array((size, 0))]
    for name, known in levels.items():
        if known is None:
            column = as_numbers(features[name])
            if column is None and any(_tags(features[name])):
                raise InputError(f"the feature {name!r} held numbers before, and now does not")
            numbers.append(np.full(size, np.nan) if column is None else column)
        else:
            indicators.append(_indicators(_tags(features[name]), known))
    return np.column_stack(numbers), sp.hstack(indicators, format="csr")


def _indicators(tags: list[list[str]], known: list[str]) -> sp.csr_array:
    from sklearn.preprocessing import normalize

    columns = positions_by_name(known)
    cells = [(row, columns[tag]) for row, own in enumerate(tags) for tag in own if tag in columns]
    ends = tuple(np.array(cells, np.int32).reshape(-1, 2).T)
    matrix = sp.csr_array((np.ones(len(cells)), ends), (len(tags), len(known)))
    return sp.csr_array(normalize(matrix)) if known else matrix
