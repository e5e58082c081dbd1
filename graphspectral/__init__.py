"""Spectral community detection, graph cuts and node embeddings.

Names load on first use, so that importing the package costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

_HOMES = {
    "community.communities": ["communities"],
    "community.partition": ["partition"],
    "core.errors": ["ConvergenceError", "GraphSpectralError", "InputError"],
    "core.graph": ["Graph"],
    "embedding.eigenmap": ["eigenmap"],
    "export.files": ["write"],
    "io.convert": ["as_graph"],
    "io.files": ["read"],
    "io.planted": ["planted_partition"],
    "results.embedding": ["Embedding"],
    "results.partition": ["Partition"],
    "results.scores": ["conductance", "modularity", "normalized_cut", "ratio_cut"],
    "results.spectra": ["Fiedler", "Spectrum"],
    "spectral.laplacian": ["laplacian"],
    "spectral.spectrum": ["fiedler", "spectrum"],
}
_MODULES = {name: module for module, names in _HOMES.items() for name in names}
__all__ = sorted(_MODULES)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        value = globals()[name] = getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
        return value

    def __dir__() -> list[str]:
        return __all__
