"""Spectral community detection, graph cuts and node embeddings.

Names load on first use, so that importing the package costs nothing. `__init__.pyi` lists them
again for editors and type checkers.
"""

from importlib import import_module

__version__ = "0.2.0"

_HOMES = {
    "analysis.compare": ["compare"],
    "analysis.resampling": ["significance", "stability"],
    "analysis.scores": ["conductance", "modularity", "normalized_cut", "ratio_cut"],
    "analysis.tracking": ["track"],
    "builders.planted": ["planted_partition"],
    "builders.vectors": ["image_graph", "kernel_graph", "knn_graph", "radius_graph"],
    "community.coclusters": ["Coclusters", "coclusters"],
    "community.communities": ["communities"],
    "community.hierarchy": ["hierarchy"],
    "community.local": ["LocalCommunity", "local_community"],
    "community.validation": ["Significance"],
    "core.graph": ["Graph"],
    "cuts.partition": ["partition"],
    "embedding.eigenmap": ["eigenmap"],
    "embedding.features": ["embed"],
    "embedding.layout": ["layout"],
    "embedding.positional": ["positional_encodings"],
    "export.files": ["write"],
    "export.store": ["load", "save"],
    "io.convert": ["as_graph"],
    "io.files": ["read"],
    "results.comparison": ["Comparison"],
    "results.embedding": ["Embedding"],
    "results.hierarchy": ["Hierarchy"],
    "results.partition": ["Partition"],
    "results.spectra": ["Fiedler", "Spectrum"],
    "results.timeline": ["Timeline"],
    "runtime.errors": ["ConvergenceError", "GraphSpectralError", "InputError"],
    "spectral.laplacian": ["laplacian"],
    "spectral.spectrum": ["fiedler", "spectrum"],
}
_MODULES = {name: module for module, names in _HOMES.items() for name in names}
_SUBPACKAGES = ("distributed", "estimators", "plot")
__all__ = sorted(_MODULES)


def __getattr__(name: str) -> object:
    if name in _SUBPACKAGES:
        return import_module(f"{__name__}.{name}")
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return [*__all__, *_SUBPACKAGES]
