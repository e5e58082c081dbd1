"""The bounds on their own, with the filter's growth given."""

import numpy as np

from graphspectral.linalg.acceptance import excess_residuals


def is_accepted(points, residuals, rate):
    """Judge the first point to 1e-6, where growth falls by `rate` e-folds for each unit."""
    arrays = np.array(points, float), np.array(residuals, float), np.array([1e-6])
    return excess_residuals(*arrays, lambda at: -rate * (at - 1), dilution=1e4)[0] <= 1


def test_a_gap_counts_only_once_the_filter_has_opened_it():
    assert is_accepted([1, 1.0001], [2e-6, 2e-6], rate=1e5)
    assert not is_accepted([1, 1.0001], [2e-6, 2e-6], rate=10)


def test_a_value_that_still_falls_may_pass_a_settled_one():
    assert is_accepted([1, 1.001, 2], [1e-4, 1e-4, 1e-4], rate=10)
    assert not is_accepted([1, 1.001, 2], [1e-4, 0.1, 1e-4], rate=10)


def test_inside_a_cluster_the_residual_must_show_a_skipped_vector():
    assert is_accepted([1, 1], [1e-9, 1e-9], rate=0)
    assert not is_accepted([1, 1], [1e-7, 1e-7], rate=0)
    assert is_accepted([1, 1], [1e-7, 1e-7], rate=5e6)
