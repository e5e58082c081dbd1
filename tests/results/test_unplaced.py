import networkx as nx
import numpy as np

import graphspectral as gs

GRAPH, APART = nx.ring_of_cliques(4, 6), [("x", "y"), ("v", "w")]


def test_an_unplaced_node_joins_a_community_once_it_has_a_way_there():
    found = gs.communities(GRAPH).with_nodes(APART).with_nodes([("x", 2), ("x", 3), ("x", "y")])
    assert found.label_of("x") == found.label_of("y") == found.label_of(2)
    assert (found.unplaced, found.sizes.tolist()[4:]) == (("v", "w"), [2])
    assert found.graph.degrees[found.graph.positions["y"]] == 1


def test_an_unplaced_node_gets_the_row_that_a_new_one_would():
    features, edges = gs.embed(GRAPH, 4), [("x", 2), ("x", 3)]
    later = features.with_nodes(APART).with_nodes(edges)
    np.testing.assert_allclose(later["x"], features.with_nodes(edges)["x"])
    assert later.unplaced == ("y", "v", "w")
