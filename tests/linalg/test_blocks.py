"""The dense kernels, against NumPy, on shapes that leave every kind of remainder."""

import numpy as np
import pytest

from graphspectral.linalg import blocks


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(("n_rows", "width"), [(1, 16), (131, 48), (20_003, 32)])
def test_products_of_blocks(dtype, n_rows, width):
    rng = np.random.default_rng(0)
    left, right = rng.standard_normal((2, n_rows, width)).astype(dtype)
    metric, mixture = rng.random(n_rows) / n_rows, rng.standard_normal((width, width))
    close = {"atol": 1000 * np.finfo(dtype).eps, "rtol": 0}
    exact = left.T @ (metric[:, None] * right)
    np.testing.assert_allclose(blocks.gram(left, right, metric), exact, **close)
    mirrored = np.tril(exact) + np.tril(exact, -1).T
    np.testing.assert_allclose(blocks.gram(left, right, metric, True), mirrored, **close)
    np.testing.assert_allclose(blocks.column_dots(left, right, metric), exact.diagonal(), **close)
    product, total = left @ mixture, left @ mixture + right
    blocks.combine(left, mixture, right, add=True)
    blocks.combine(left, mixture, left)
    np.testing.assert_allclose([left, right], [product, total], **close)
