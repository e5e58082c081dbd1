"""Stand-ins for scikit-learn's spectral_clustering and spectral_embedding."""

from typing import Any

import numpy as np
from sklearn.utils import check_array

from graphspectral.core.arrays import Array
from graphspectral.estimators.base import seed_of, warn_of_distances
from graphspectral.estimators.spectral import SpectralClustering
from graphspectral.io.convert import as_graph
from graphspectral.spectral.spectrum import DEFAULT_TOLERANCE, spectrum


def spectral_clustering(affinity: Any, *, n_clusters: int | None = 8, **options: Any) -> Array:
    """Return the labels of `SpectralClustering` on a matrix of affinities.

    Parameters
    ----------
    affinity : matrix
        Dense or sparse, where larger means closer.
    n_clusters : int or None
        The number of clusters; None chooses it.
    **options
        The other parameters of `SpectralClustering`.

    Examples
    --------
    >>> gs.estimators.spectral_clustering(nx.to_numpy_array(nx.barbell_graph(3, 0)), n_clusters=2)
    array([0, 0, 0, 1, 1, 1])
    """
    return SpectralClustering(n_clusters, affinity="precomputed", **options).fit(affinity).labels_


def spectral_embedding(
    adjacency: Any,
    *,
    n_components: int = 8,
    eigen_solver: str | None = None,
    random_state: Any = 0,
    eigen_tol: float | str = "auto",
    norm_laplacian: bool = True,
    drop_first: bool = True,
) -> Array:
    """Return the lowest eigenvectors of a Laplacian, scaled and signed as scikit-learn's are.

    Parameters
    ----------
    adjacency : matrix
        Dense or sparse, where larger means closer.
    n_components : int
        The number of columns.
    eigen_solver : str, optional
        Has no effect.
    random_state : int or numpy.random.RandomState, optional
        The seed.
    eigen_tol : float or "auto"
        Each eigenvalue's relative error, 1e-6 by default.
    norm_laplacian : bool
        Whether to solve L y = λ D y with yᵀDy = 1, and not L y = λ y.
    drop_first : bool
        Whether to leave out the constant vector.

    Examples
    --------
    >>> gs.estimators.spectral_embedding(np.ones((5, 5)), n_components=2).shape
    (5, 2)
    """
    warn_of_distances(adjacency := check_array(adjacency, accept_sparse=True))
    graph, tol = as_graph(adjacency), DEFAULT_TOLERANCE if eigen_tol in ("auto", 0) else eigen_tol
    kind: Any = "symmetric" if norm_laplacian else "combinatorial"
    count, rng = n_components + drop_first, seed_of(random_state)
    vectors = spectrum(graph, count, kind=kind, tol=float(tol), rng=rng).vectors[:, drop_first:]
    if norm_laplacian:
        vectors = vectors / np.sqrt(np.where(graph.degrees > 0, graph.degrees, 1))[:, None]
    return vectors * np.sign(vectors[abs(vectors).argmax(axis=0), np.arange(n_components)])
