"""The second eigenpair of each of many subgraphs at once, to a digit or two."""

import numpy as np

from graphspectral.core.arrays import Array, Csr
from graphspectral.core.numbering import members_by_label
from graphspectral.core.rows import edges_of, even_ranges, row_ranges, row_sums, subgraph
from graphspectral.runtime.kernels import kernel, scramble, subroutine
from graphspectral.runtime.threads import in_parallel


class BlockLanczos:
    """Lanczos' method on the modularity matrix of each label's subgraph, normalized by degrees that
    are raised by a share of their mean. Nodes labelled -1 are left out.
    """

    def __init__(self, graph: Csr, labels: Array, regularization: float, n_steps: int) -> None:
        members, bounds = members_by_label(labels + 1, int(labels.max()) + 2)
        self.members, self.bounds = members[bounds[1] :], bounds[1:] - bounds[1]
        self.blocks = subgraph(graph, self.members, constraints=labels)
        self.regularization, self.size = float(regularization), graph.size
        self.matrices = np.zeros((len(self.bounds) - 1, n_steps, n_steps))
        self._run(np.zeros(self.matrices.shape[:2]))

    def values(self) -> Array:
        """Return each largest eigenvalue: near 1 if the subgraph falls apart, 0 for a clique."""
        largest = np.linalg.eigvalsh(self.matrices)[:, -1]
        return np.maximum(largest, 0) * (1 + self.regularization)

    def fiedler_entries(self) -> Array:
        """Return each node's entry in that eigenvector. The steps are run again, and not kept."""
        entries = np.zeros(self.size)
        entries[self.members] = self._run(np.linalg.eigh(self.matrices)[1][:, :, -1].copy())
        return entries

    def _run(self, mixtures: Array) -> Array:
        blocks, scratch = self.blocks, np.zeros((5, self.blocks.size))
        arguments = blocks, row_sums(blocks), self.bounds, self.regularization, scratch
        in_parallel(
            lambda part: _lanczos(*arguments, self.matrices, mixtures, *part),
            even_ranges(blocks.indptr[self.bounds], len(row_ranges(blocks))),
        )
        return scratch[4]


@kernel
def _lanczos(
    graph: Csr,
    degrees: Array,
    bounds: Array,
    regularization: float,
    scratch: Array,
    matrices: Array,
    mixtures: Array,
    first: int,
    last: int,
) -> None:
    """Fill in each block's tridiagonal matrix, and add up a mixture of its Lanczos vectors."""
    masses, vector, earlier, image = scratch[0], scratch[1], scratch[2], scratch[3]
    for block in range(first, last):
        rows, volume = range(bounds[block], bounds[block + 1]), 0.0
        for row in rows:
            volume += degrees[row]
        if volume == 0:
            continue
        for row in rows:
            masses[row] = degrees[row] / volume + regularization / len(rows)
            image[row], vector[row] = np.int32(scramble(row + 1)) / 2**31, 0.0
        for step in range(matrices.shape[1]):
            length = np.sqrt(_dot(masses, image, image, rows))
            if length < 1e-7:  # the space is exhausted
                break
            if step:
                matrices[block, step, step - 1] = length
            mean = 0.0
            for row in rows:
                earlier[row], vector[row] = vector[row], image[row] / length
                scratch[4, row] += mixtures[block, step] * vector[row]
                mean += degrees[row] / volume * vector[row]
            for row in rows:
                total = 0.0
                for edge in edges_of(graph, row):
                    total += graph.weights[edge] * vector[graph.indices[edge]]
                image[row] = (total - degrees[row] * mean) / volume / masses[row]
            matrices[block, step, step] = value = _dot(masses, image, vector, rows)
            for row in rows:
                image[row] -= value * vector[row] + length * earlier[row]


@subroutine
def _dot(masses: Array, left: Array, right: Array, rows: range) -> float:
    total = 0.0
    for row in rows:
        total += masses[row] * left[row] * right[row]
    return total
