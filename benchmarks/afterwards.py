"""What follows a solve: looking at a partition, scoring it, writing it and drawing it."""

import io
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import igraph
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score

import graphspectral as gs
from benchmarks import families, graphs
from benchmarks.harness import OURS, Case
from benchmarks.reading import FOLDER

TABLE, NETWORK = (str(Path(FOLDER.name, name)) for name in ("found.csv", "found.graphml"))


def render(draw, subject):
    figure = Figure()
    draw(subject, ax=figure.subplots())
    figure.savefig(io.BytesIO(), format="png")


def summary(clustering):
    rows = [(part.vcount(), part.ecount(), part.density()) for part in clustering.subgraphs()]
    return pd.DataFrame(rows)


def agreement(clustering):
    pair = clustering.membership, np.roll(clustering.membership, 1)
    return adjusted_mutual_info_score(*pair), adjusted_rand_score(*pair)


def write_network(clustering):
    clustering.graph.vs["community"] = clustering.membership
    clustering.graph.write_graphml(NETWORK)


def draw_with_igraph(clustering, ax):
    igraph.plot(clustering, target=ax)


# Ours takes a `Partition`, and the peer the same labels as an igraph clustering.
STEPS = {
    "repr": (repr, lambda clustering: (clustering.summary(), clustering.recalculate_modularity())),
    "iterate": (list, lambda clustering: list(map(frozenset, clustering))),
    "summary": (gs.Partition.summary, summary),
    "modularity": (
        lambda found: gs.modularity(found.graph, found.labels),
        igraph.VertexClustering.recalculate_modularity,
    ),
    "compare": (lambda found: gs.compare(found, np.roll(found.labels, 1)), agreement),
    "write CSV": (
        lambda found: gs.write(found, TABLE),
        lambda clustering: pd.Series(clustering.membership).to_csv(TABLE),
    ),
    "write GraphML": (lambda found: gs.write(found, NETWORK), write_network),
    "plot": (partial(render, gs.plot.communities), partial(render, draw_with_igraph)),
}


@cache
def solved(family, size):
    return gs.communities(families.load(family, size))


def build(step, family, size, name):
    found, (ours, theirs) = solved(family, size), STEPS[step]

    def peer():
        clustering = igraph.VertexClustering(
            graphs.igraph_graph(found.graph), found.labels.tolist()
        )
        return lambda _: theirs(clustering)

    # `replace` makes a copy without the cached views.
    return Case(
        name, f"{step} {size}", {OURS: lambda: lambda _: ours(replace(found)), "peer": peer}
    )


def cases():
    for size in families.SIZES:
        for family in ("lfr", "components"):
            for step in STEPS:
                yield f"{step} {family} n={size}", partial(build, step, family, size)
