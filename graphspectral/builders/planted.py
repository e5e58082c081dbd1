"""Random graphs with known communities."""

import numpy as np

from graphspectral.core.graph import Graph
from graphspectral.io.assembly import Description, graph_from_edges
from graphspectral.runtime.errors import check_count, check_number
from graphspectral.runtime.memory import check_fits
from graphspectral.runtime.seeds import Seed, generator_of


def planted_partition(
    n_nodes: int, k: int, *, mean_degree: float = 20, mixing: float = 0.4, rng: Seed = 0
) -> Graph:
    """Draw a degree-corrected planted partition; the attribute `block` holds the truth.

    Block sizes follow a Dirichlet(6) law, and expected degrees are proportional to
    min(1 + Pareto(1.7), 200). Loops and repeated edges are dropped, so
    the mean degree comes out a little under `mean_degree`.

    Parameters
    ----------
    n_nodes : int
        The number of nodes.
    k : int
        The number of blocks.
    mean_degree : float
        The mean number of edges that are drawn at a node.
    mixing : float
        The share of the edges that ignore the blocks.
    rng : int or numpy.random.Generator, optional
        The seed.

    Returns
    -------
    Graph

    Examples
    --------
    >>> graph = gs.planted_partition(1000, 4)
    >>> graph.n_nodes, graph.attributes["block"].nunique()
    (1000, 4)
    """
    n_nodes = check_count("n_nodes", n_nodes, 2**31 - 1, "node numbers have 32 bits")
    k = check_count("k", k, n_nodes, "every block needs a node")
    n_edges = round(n_nodes * check_number("mean_degree", mean_degree, 0, n_nodes) / 2)
    mixing = check_number("mixing", mixing, 0, 1)
    check_fits(80 * n_edges, f"{n_edges:,} edges", "ask for fewer")
    generator = generator_of(rng)

    sizes = 1 + generator.multinomial(n_nodes - k, generator.dirichlet(np.full(k, 6)))
    blocks = np.repeat(np.arange(k), sizes)
    activity = np.minimum(1 + generator.pareto(1.7, n_nodes), 200)
    # Each node owns a stretch of a line, so that a uniform point picks nodes by activity.
    node_ends = np.cumsum(activity)
    block_bounds = np.append(0, node_ends[np.cumsum(sizes) - 1])
    counts = generator.multinomial(n_edges, activity / activity.sum())
    sources = np.repeat(np.arange(n_nodes, dtype=np.int32), counts)
    points = generator.random(n_edges)
    inside = generator.random(n_edges) >= mixing
    home = blocks[sources[inside]]
    points[inside] = block_bounds[home] + points[inside] * np.diff(block_bounds)[home]
    points[~inside] *= node_ends[-1]
    targets = np.searchsorted(node_ends[:-1], points, "right")

    names = generator.permutation(n_nodes).astype(np.int32)
    truth = np.empty(n_nodes, np.int64)
    truth[names] = blocks
    distinct = sources != targets
    description = Description(range(n_nodes), columns={"block": truth.tolist()})
    graph = graph_from_edges(
        description, names[sources[distinct]], names[targets[distinct]], None, True
    )
    return Graph(graph.adjacency.sign(), graph.nodes, columns=graph.columns)
