import numpy as np
import scipy.sparse as sp
from sklearn.metrics import f1_score

import graphspectral as gs


def test_nodes_in_two_groups_are_told():
    rng, size, k = np.random.default_rng(0), 3000, 10
    first = rng.integers(k, size=size)
    second = np.where(rng.random(size) < 0.2, (first + rng.integers(1, k, size)) % k, first)
    stubs, groups = np.tile(np.arange(size), 16), np.tile(np.append(first, second), 8)
    pairs = stubs[np.lexsort((rng.random(len(stubs)), groups))].reshape(-1, 2)
    pairs = np.vstack([pairs, rng.integers(size, size=(len(pairs) // 4, 2))])
    found = gs.communities(sp.coo_array((np.ones(len(pairs)), pairs.T), (size, size)), k)
    shares = found.memberships
    np.testing.assert_allclose(shares.sum(axis=1), 1)
    assert f1_score(first != second, np.diff(shares.indptr) > 1) > 0.8
    assert all(map(frozenset.issubset, found, found.overlapping(), strict=True))
