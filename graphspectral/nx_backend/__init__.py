"""The networkx backend. networkx loads this module when it is imported, so it must stay light."""

FUNCTIONS = ("algebraic_connectivity", "fiedler_vector", "spectral_bisection", "spectral_ordering")


def backend_info() -> dict[str, object]:
    """Describe the backend to networkx."""
    note = "`method` is checked and then ignored: the solver follows from the graph."
    return {
        "backend_name": "graphspectral",
        "project": "graphspectral",
        "package": "graphspectral",
        "short_summary": "Fast, accurate Fiedler vectors.",
        "functions": {name: {"additional_docs": note} for name in FUNCTIONS},
    }
