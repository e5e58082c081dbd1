"""Products with tall blocks, against NumPy's."""

import numpy as np
import pytest
import scipy.sparse as sp

from graphspectral.linalg.tall import inner_products, times


@pytest.mark.parametrize("width", [1, 64, 70])
def test_products(width):
    rng = np.random.default_rng(width)
    matrix = sp.random_array((5000, 90), density=0.02, format="csr", dtype=np.float32, rng=rng)
    block, dense = rng.standard_normal((90, width), np.float32), matrix.toarray()
    image = dense @ block
    np.testing.assert_allclose(times(matrix, block), image, atol=1e-5)
    np.testing.assert_allclose(times(dense, block), image, atol=1e-5)
    np.testing.assert_allclose(inner_products(dense, image), dense.T @ image, atol=1e-3)
