"""Write the samples in this folder from the graphs that networkx ships."""

from pathlib import Path

import networkx as nx

import graphspectral as gs

SAMPLES = {
    "karate": nx.karate_club_graph,
    "les_miserables": nx.les_miserables_graph,
    "florentine_families": nx.florentine_families_graph,
    "southern_women": nx.davis_southern_women_graph,
}

if __name__ == "__main__":
    for name, make in SAMPLES.items():
        for suffix in ("csv", "graphml"):
            gs.write(gs.as_graph(make()), Path(__file__).with_name(f"{name}.{suffix}"))
