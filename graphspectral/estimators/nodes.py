"""Node features as a step in a scikit-learn pipeline."""

from copy import copy
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from graphspectral.core.arrays import Array
from graphspectral.embedding.features import embed
from graphspectral.estimators.base import seed_of


class NodeEmbedding(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """`embed` on a fixed graph, with node ids as X, so that cross-validation can split nodes.

    Parameters
    ----------
    graph : graph-like
        Anything that `as_graph` takes.
    dim : int
        The number of dimensions.
    features : optional
        What else is known of the nodes, as for `embed`.
    random_state : int or numpy.random.RandomState, optional
        The seed.
    n_jobs : int, optional
        The number of threads; all cores by default.

    Examples
    --------
    >>> model = gs.estimators.NodeEmbedding(nx.les_miserables_graph(), dim=8)
    >>> model.fit_transform(["Valjean", "Javert"]).shape
    (2, 8)
    """

    features: Any = None  # for the models that version 0.1 pickled

    def __init__(
        self,
        graph: Any,
        dim: int = 128,
        *,
        features: Any = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.graph = graph
        self.dim = dim
        self.features = features
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any = None, y: Any = None) -> Self:
        """Embed the whole graph. Neither X nor y is looked at, so no label can leak.

        Parameters
        ----------
        X : ignored
            There for pipelines.
        y : ignored
            There for pipelines.
        """
        rng = seed_of(self.random_state)
        self.embedding_ = embed(
            self.graph, self.dim, features=self.features, rng=rng, n_jobs=self.n_jobs
        )
        self._n_features_out = self.dim
        return self

    def transform(self, X: Any) -> Array:
        """Return the rows of the nodes in X: a list of ids, or one column of them.

        Parameters
        ----------
        X : list or column of nodes
            The nodes to look up.
        """
        check_is_fitted(self)
        if getattr(X, "ndim", 1) == 2 and X.shape[1] == 1:
            X = np.asarray(X)[:, 0]
        return self.embedding_.rows(X)

    def __sklearn_clone__(self) -> Self:
        """Share the graph and the features, which are never changed."""
        light = copy(self)
        light.graph = light.features = None
        twin: Self = BaseEstimator.__sklearn_clone__(light)
        return twin.set_params(graph=self.graph, features=self.features)
