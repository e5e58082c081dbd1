"""t-SNE with the graph's own edges as the affinities."""

import math

import numpy as np
import scipy.sparse as sp

from graphspectral.core.arrays import Array, Csr, csr_of
from graphspectral.core.rows import edges_of, over_rows
from graphspectral.embedding.repulsion import Repulsion
from graphspectral.runtime.kernels import kernel
from graphspectral.runtime.progress import progress

# Strong attraction first sorts the groups. Ending near 1 would crack a uniform graph into patches.
_FIRST_ATTRACTION, _LAST_ATTRACTION = 8.0, 2.0
_MOST_STEPS, _LEAST_STEPS, _NODE_STEPS = 250, 80, 15_000_000
_TINY_STEPS = 120  # and one for each node
# A small graph is drawn with large marks and with names, which need room.
_LEAST_CORE, _MOST_CORE, _CORE_NODES = 0.3, 20.0, 600
_MOMENTUM, _RATE, _LONGEST_STEP = 0.85, 1.0, 3.0


def neighbour_embedding(adjacency: sp.csr_array, start: Array) -> Array:
    """Move the points of a graph without isolated nodes until neighbours are near."""
    size = len(start)
    walk = sp.csr_array(adjacency / adjacency.max())
    walk.data /= np.repeat(np.maximum(walk.sum(axis=1), 1e-300), np.diff(walk.indptr))
    affinities = sp.csr_array(walk + walk.T) / 2
    graph = csr_of(affinities)
    n_steps = int(np.clip(_NODE_STEPS / size, _LEAST_STEPS, min(_MOST_STEPS, _TINY_STEPS + size)))
    points = np.ascontiguousarray(start, np.float32)
    later, pushes, speeds = np.zeros((3, size, 2), np.float32)
    repulsion = Repulsion(size, min(max((_CORE_NODES / size) ** 1.5, _LEAST_CORE), _MOST_CORE))
    shares = np.minimum(np.linspace(0, 1.5, n_steps), 1)
    attractions = _FIRST_ATTRACTION * (_LAST_ATTRACTION / _FIRST_ATTRACTION) ** shares
    rates = _RATE * np.minimum(1, np.linspace(3, 0.02, n_steps))
    with progress("layout") as report:
        for step, (attraction, rate) in enumerate(zip(attractions, rates, strict=True)):
            report(step / n_steps)
            scale = 1 / (attraction * repulsion.forces(points, pushes))
            over_rows(_move, graph, points, pushes, scale, rate, speeds, later)
            points, later = later, points
    return points.astype(float)


@kernel
def _move(
    graph: Csr, points: Array, pushes: Array, scale: float, rate: float, speeds: Array,
    later: Array, start: int, stop: int,
) -> None:  # fmt: skip
    """Step along each node's force, divided by the stiffness of its springs."""
    for node in range(start, stop):
        x, y, stiffness = points[node, 0], points[node, 1], 0.02
        along_x, along_y = scale * pushes[node, 0], scale * pushes[node, 1]
        for edge in edges_of(graph, node):
            dx, dy = points[graph.indices[edge], 0] - x, points[graph.indices[edge], 1] - y
            pull = graph.weights[edge] / (1 + dx * dx + dy * dy)
            along_x, along_y, stiffness = along_x + pull * dx, along_y + pull * dy, stiffness + pull
        along_x = _MOMENTUM * speeds[node, 0] + rate * along_x / stiffness
        along_y = _MOMENTUM * speeds[node, 1] + rate * along_y / stiffness
        brake = 1 / max(1, math.sqrt(along_x**2 + along_y**2) / (rate * _LONGEST_STEP))
        speeds[node, 0], speeds[node, 1] = brake * along_x, brake * along_y
        later[node, 0], later[node, 1] = x + speeds[node, 0], y + speeds[node, 1]
