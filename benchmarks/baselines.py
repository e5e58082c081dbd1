"""NetMF and ProNE, written from their papers, and the usual scores of node features."""

import numpy as np
import scipy.linalg
import scipy.sparse as sp
from scipy.optimize import minimize
from scipy.sparse.linalg import eigsh, svds
from scipy.special import expit, iv
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import normalize, scale
from sklearn.utils.extmath import randomized_svd


def netmf(adjacency, seed, dim=128, window=10, rank=256):
    """Qiu et al., 2018: factorize the log of the DeepWalk matrix, built from leading eigenpairs."""
    degrees = np.asarray(adjacency.sum(axis=1)).ravel()
    scaling = sp.diags_array(degrees**-0.5)
    start = np.random.default_rng(seed).random(len(degrees))
    values, vectors = eigsh(scaling @ adjacency @ scaling, rank, which="LA", v0=start)
    filtered = sum(values**power for power in range(1, window + 1)) / window
    factor = (scaling @ vectors * np.sqrt(np.maximum(filtered, 0))).astype(np.float32)
    matrix = np.log(np.maximum(factor @ factor.T * np.float32(degrees.sum()), 1))
    left, strengths, _ = svds(matrix, dim, rng=seed, return_singular_vectors="u")
    return left * np.sqrt(strengths)


def prone(adjacency, seed, dim=128, order=10, mu=0.2, theta=0.5):
    """Zhang et al., 2019: factorize a sparse log matrix, then apply a band-pass graph filter."""
    walk = sp.csr_array(normalize(adjacency, "l1"))
    noise = walk.sum(axis=0) ** 0.75
    matrix = walk.copy()
    matrix.data = np.log(walk.data * noise.sum() / noise[walk.indices])
    left, strengths, _ = randomized_svd(matrix, dim, n_iter=5, random_state=seed)
    features = normalize(left * np.sqrt(strengths))

    identity = sp.eye_array(adjacency.shape[0], format="csr")
    looped = sp.csr_array(adjacency + identity)
    shifted = (1 - mu) * identity - sp.csr_array(normalize(looped, "l1"))
    previous, current = features, shifted @ (shifted @ features) / 2 - features
    total = iv(0, theta) * previous - 2 * iv(1, theta) * current
    for step in range(2, order):
        previous, current = current, shifted @ (shifted @ current) - 2 * current - previous
        total += 2 * (-1) ** step * iv(step, theta) * current
    left, strengths, _ = scipy.linalg.svd(looped @ (features - total), full_matrices=False)
    return normalize(left * np.sqrt(strengths))


def filtered_kmeans(adjacency, counts, k, seed):
    """The usual script: tf-idf, a truncated SVD, ten steps of personalized PageRank, k-means."""
    left, strengths, _ = randomized_svd(
        TfidfTransformer().fit_transform(counts), 128, random_state=seed
    )
    own = normalize(scale(left * strengths, with_std=False))
    walk, rows = normalize(adjacency + sp.eye_array(len(own)), "l1"), own
    for _ in range(10):
        rows = 0.2 * own + 0.8 * (walk @ rows)
    points = normalize(PCA(2 * k).fit_transform(normalize(rows)))
    return KMeans(k, n_init=4, random_state=seed).fit_predict(points)


def logistic_scores(train, targets, test):
    """Fit one-vs-rest logistic regression with C = 1, all classes in one optimization."""
    centre = train.mean(axis=0)
    squares, axes = np.linalg.eigh((train - centre).T @ (train - centre))
    scales = 1 / np.sqrt(1 + 0.02 * np.maximum(squares, 0))  # only speeds up the optimizer

    def design(rows):
        return np.column_stack(
            [(rows - centre) @ axes * scales, np.full(len(rows), (0.02 * len(train)) ** -0.5)]
        )

    inputs, penalty = design(train), np.append(scales**2, 0)[:, None]

    def loss(flat):
        weights = flat.reshape(inputs.shape[1], -1)
        logits = inputs @ weights
        value = (
            np.sum(np.logaddexp(0, logits) - targets * logits) + np.sum(penalty * weights**2) / 2
        )
        return value, (inputs.T @ (expit(logits) - targets) + penalty * weights).ravel()

    start = np.zeros(inputs.shape[1] * targets.shape[1])
    best = minimize(loss, start, jac=True, method="L-BFGS-B", options={"ftol": 1e-5}).x
    return design(test) @ best.reshape(inputs.shape[1], -1)


def micro_f1(features, targets, n_splits=3):
    """Train on half of the nodes, and predict as many labels as each other node has."""
    features, scores = np.asarray(features, float), []
    for seed in range(n_splits):
        train, test = np.array_split(np.random.default_rng(seed).permutation(len(targets)), 2)
        logits = logistic_scores(features[train], targets[train], features[test])
        chosen = (
            np.argsort(np.argsort(-logits, axis=1), axis=1) < targets[test].sum(axis=1)[:, None]
        )
        scores.append(100 * (chosen * targets[test]).sum() / chosen.sum())
    return float(np.mean(scores))


def hold_out_edges(adjacency, share=0.1):
    """Return the graph without some edges, those edges, and as many pairs that are no edge."""
    rng, edges = np.random.default_rng(0), sp.triu(adjacency, format="coo")
    shuffled = sp.csr_array((1 + rng.random(edges.nnz), edges.coords), edges.shape)
    tree = sp.csr_array(sp.csgraph.minimum_spanning_tree(shuffled))  # keeps the rest connected
    spare = np.flatnonzero((tree + tree.T)[edges.row, edges.col] == 0)
    held = rng.permutation(spare)[: int(share * edges.nnz)]
    rest = sp.csr_array(
        (np.ones(edges.nnz - len(held)), np.delete(edges.coords, held, 1)), edges.shape
    )
    pairs = rng.integers(edges.shape[0], size=(2, 2 * len(held)))
    pairs = pairs[:, (sp.csr_array(adjacency)[pairs[0], pairs[1]] == 0) & (pairs[0] != pairs[1])]
    return rest + rest.T, np.array(edges.coords)[:, held], pairs[:, : len(held)]


def link_auc(features, edges, non_edges):
    """Return the AUC of dot products, and of a classifier on products that learns on half."""
    pairs = np.hstack([edges, non_edges])
    truth = np.arange(pairs.shape[1]) < edges.shape[1]
    products = np.asarray(features, float)[pairs[0]] * np.asarray(features)[pairs[1]]
    learned = logistic_scores(products[::2], truth[::2, None], products[1::2])[:, 0]
    return {
        "dot AUC": roc_auc_score(truth, products.sum(axis=1)),
        "learned AUC": roc_auc_score(truth[1::2], learned),
    }
