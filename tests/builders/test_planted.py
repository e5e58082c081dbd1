import numpy as np
import pytest

import graphspectral as gs

AB, BC = frozenset("ab"), frozenset("bc")


def test_planted_partition_follows_its_parameters():
    graph = gs.planted_partition(20_000, 10, mean_degree=10, mixing=0.3)
    blocks = graph.attributes["block"].to_numpy()
    volumes = np.bincount(blocks, graph.degrees) / graph.degrees.sum()
    sources, targets = graph.adjacency.nonzero()
    assert 9.3 < graph.degrees.mean() <= 10
    across = np.mean(blocks[sources] != blocks[targets])
    assert across == pytest.approx(0.3 * (1 - volumes @ volumes), abs=0.02)
    assert (
        gs.planted_partition(20_000, 10, mean_degree=10, mixing=0.3).degrees == graph.degrees
    ).all()
