"""Pictures of results. Each function draws on the axes that it is given, or on new ones."""

from graphspectral.plot.charts import embedding, hierarchy, selection, spectrum, sweep
from graphspectral.plot.flows import timeline
from graphspectral.plot.matrix import adjacency
from graphspectral.plot.networks import communities

__all__ = [
    "adjacency",
    "communities",
    "embedding",
    "hierarchy",
    "selection",
    "spectrum",
    "sweep",
    "timeline",
]
