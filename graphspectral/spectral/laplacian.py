"""The three Laplacians of a graph, as sparse matrices."""

from typing import Any, Literal, get_args

import numpy as np
import scipy.sparse as sp

from graphspectral.io.convert import as_graph
from graphspectral.runtime.errors import check_choice

type Kind = Literal["symmetric", "random_walk", "combinatorial"]
KINDS = get_args(Kind.__value__)


def laplacian(graph: Any, kind: Kind = "symmetric") -> sp.csr_array:
    """Return a Laplacian, with rows in the order of the graph's nodes.

    - "symmetric": I − D^-½ A D^-½
    - "random_walk": I − D⁻¹ A
    - "combinatorial": D − A

    An isolated node has a row of zeros in all three. On a signed graph D adds up absolute weights.

    Parameters
    ----------
    graph : graph-like
        Anything that `as_graph` takes.
    kind : {"symmetric", "random_walk", "combinatorial"}
        Which Laplacian.

    Returns
    -------
    scipy.sparse.csr_array

    Examples
    --------
    >>> gs.laplacian(nx.path_graph(3), "random_walk").toarray()
    array([[ 1. , -1. ,  0. ],
           [-0.5,  1. , -0.5],
           [ 0. , -1. ,  1. ]])
    """
    check_choice("kind", kind, KINDS)
    graph = as_graph(graph)
    links, degrees = graph.adjacency.copy(), graph.degrees
    row_lengths = np.diff(links.indptr)
    if kind == "random_walk":
        links.data /= np.repeat(degrees, row_lengths)
    elif kind == "symmetric":
        roots = np.sqrt(degrees)
        links.data /= np.repeat(roots, row_lengths) * roots[links.indices]
    diagonal = degrees if kind == "combinatorial" else np.sign(degrees)
    return sp.diags_array(diagonal, format="csr") - links
