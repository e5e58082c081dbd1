"""scikit-learn estimators: thin shells over `communities`, `eigenmap` and `embed`."""

from graphspectral.estimators.functions import spectral_clustering, spectral_embedding
from graphspectral.estimators.nodes import NodeEmbedding
from graphspectral.estimators.spectral import SpectralClustering, SpectralEmbedding

__all__ = [
    "NodeEmbedding",
    "SpectralClustering",
    "SpectralEmbedding",
    "spectral_clustering",
    "spectral_embedding",
]
