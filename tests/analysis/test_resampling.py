import networkx as nx

import graphspectral as gs


def test_planted_communities_pass_and_louvain_on_noise_does_not():
    real, noise = gs.planted_partition(600, 4, mixing=0.2), nx.gnm_random_graph(600, 1500, 0)
    found, imagined = gs.communities(real), nx.community.louvain_communities(noise, seed=0)
    assert nx.community.modularity(noise, imagined) > 0.4
    assert gs.significance(real, found).p_value < 0.05 < gs.significance(noise, imagined).p_value
    assert gs.stability(real, found).min() > 0.9
    assert gs.stability(noise, imagined).max() < 0.5


def test_rewirings_that_all_score_alike_give_no_finite_z():
    assert gs.significance(nx.complete_graph(20), [0, 1] * 10).z_score == -float("inf")
