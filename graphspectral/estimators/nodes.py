"""Node features as a step in a scikit-learn pipeline."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from graphspectral.core.arrays import Array
from graphspectral.embedding.features import embed
from graphspectral.estimators.base import seed_of


class NodeEmbedding(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """`embed` on a fixed graph, with node ids as X, so that cross-validation can split nodes.

    >>> model = gs.estimators.NodeEmbedding(nx.les_miserables_graph(), dim=8)
    >>> model.fit_transform(["Valjean", "Javert"]).shape
    (2, 8)
    """

    def __init__(
        self, graph: Any, dim: int = 128, *, random_state: Any = 0, n_jobs: int | None = None
    ) -> None:
        self.graph = graph
        self.dim = dim
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any = None, y: Any = None) -> Self:
        """Embed the whole graph. Neither X nor y is looked at, so no label can leak."""
        rng = seed_of(self.random_state)
        self.embedding_ = embed(self.graph, self.dim, rng=rng, n_jobs=self.n_jobs)
        self._n_features_out = self.dim
        return self

    def transform(self, X: Any) -> Array:
        """Return the rows of the nodes in X: a list of ids, or one column of them."""
        check_is_fitted(self)
        if getattr(X, "ndim", 1) == 2 and X.shape[1] == 1:
            X = np.asarray(X)[:, 0]
        return self.embedding_.rows(X)

    def __sklearn_clone__(self) -> Self:
        return type(self)(**self.get_params(deep=False))  # shares the graph, which is never changed
