import numpy as np
import pytest

import graphspectral as gs
from tests.families import accuracy


@pytest.fixture(scope="module")
def before_and_after():
    before = gs.planted_partition(4000, 8, mixing=0.3)
    after, rng = before.to_networkx(), np.random.default_rng(0)
    after.remove_edges_from(list(after.edges)[::100])
    after.add_edges_from(rng.integers(4000, size=(380, 2)).tolist())
    after.remove_node(7)
    after.add_edges_from([("new", other) for other in after[9]] + [("x", "y")])
    return before, gs.as_graph(after, nodes=list(after)[::-1])


@pytest.mark.parametrize("k", [8, None])
def test_warm_communities_keep_labels_and_quality(before_and_after, k):
    before, after = before_and_after
    earlier = gs.communities(before, k)
    found = gs.communities(after, k, start=earlier)
    assert np.mean([found.label_of(v) == earlier.label_of(v) for v in range(8, 4000)]) > 0.99
    assert found.label_of("new") == found.label_of(9)
    assert found.n_communities == 8
    assert found.modularity > gs.communities(after, k).modularity - 1e-3


def test_warm_features_keep_their_axes(before_and_after):
    before, after = before_and_after
    earlier, shared = gs.embed(before, 16), range(8, 4000)
    found = gs.embed(after, 16, start=earlier)
    assert np.median((found.rows(shared) * earlier.rows(shared)).sum(axis=1)) > 0.95 * 1.6**2
    assert accuracy(found.rows(shared), before.columns["block"][8:]) > 0.98
