"""Each command as a whole process, from an edge list to a written table, beside a script."""

import subprocess
import sys
from functools import partial
from pathlib import Path

import graphspectral as gs
from benchmarks import doors, families
from benchmarks.harness import OURS, Case
from benchmarks.reading import FOLDER, edge_file

OUT, PARTS = (Path(FOLDER.name, name) for name in ("found.csv", "parts.csv"))
FRAME = """
import sys
path, out, parts = sys.argv[1:]
{}
open(out, "w").writelines(f"{{node}},{{value}}\\n" for node, value in rows)
"""
IGRAPH = "import igraph; graph = igraph.Graph.Read_Edgelist(path, directed=False)\n"
NETWORKIT = "import networkit as nk; graph = nk.graphio.EdgeListReader(' ', 0).read(path)\n"
SCIPY = """
import numpy as np, scipy.sparse as sp
ends = np.loadtxt(path, dtype=np.int32).T
edges = sp.csr_matrix((np.ones(ends.shape[1]), ends), shape=(ends.max() + 1,) * 2)
graph = edges + edges.T
"""
EIGSH = """
from scipy.sparse.linalg import eigsh
scales = sp.diags(np.ravel(graph.sum(axis=1)) ** -0.5)
values, vectors = eigsh(scales @ graph @ scales, {}, which="LA", tol=1e-4, ncv=30)
"""
SCRIPTS = {
    "igraph Leiden": IGRAPH + "rows = enumerate(graph.community_leiden('modularity').membership)",
    "networkx Louvain": """
import networkx as nx
found = nx.community.louvain_communities(nx.read_edgelist(path), seed=0)
rows = ((node, label) for label, part in enumerate(found) for node in part)""",
    "scikit-learn": SCIPY
    + """
from sklearn.cluster import spectral_clustering
solver = "arpack" if graph.shape[0] < 1000 else "lobpcg"
rows = enumerate(spectral_clustering(graph, eigen_solver=solver, assign_labels="cluster_qr"))""",
    "NetworKit PLM": NETWORKIT
    + "rows = enumerate(nk.community.PLM(graph).run().getPartition().getVector())",
    "SciPy vector": SCIPY + EIGSH.format(2) + "rows = enumerate(vectors[:, 0])",
    "SciPy values": SCIPY + EIGSH.format(8) + "rows = enumerate(values)",
    "scikit-learn map": SCIPY
    + """
from sklearn.manifold import spectral_embedding
rows = enumerate(spectral_embedding(graph, n_components=2, eigen_solver="lobpcg").tolist())""",
    "ProNE": SCIPY
    + "from benchmarks.baselines import prone; rows = enumerate(prone(graph, 0, 16).tolist())",
    "scikit-learn rows": SCIPY
    + """
from sklearn.cluster import SpectralCoclustering
rows = enumerate(SpectralCoclustering(8, n_init=1).fit(graph).row_labels_)""",
    "igraph Louvain": IGRAPH
    + """
levels = graph.community_multilevel(return_levels=True)
rows = enumerate(zip(*(level.membership for level in levels)))""",
    "NetworKit Nibble": NETWORKIT
    + "rows = enumerate(nk.scd.PageRankNibble(graph, 0.1, 1e-5).expandOneCommunity(0))",
    "igraph modularity": IGRAPH
    + """
labels = dict(map(int, line.split(",")[:2]) for line in list(open(parts))[1:])
rows = [("modularity", graph.modularity([labels[node] for node in range(graph.vcount())]))]""",
    "igraph subgraphs": IGRAPH
    + """
parts = graph.community_leiden("modularity").subgraphs()
rows = enumerate((part.vcount(), part.density()) for part in parts)""",
    "igraph comparison": IGRAPH
    + """
labels = dict(map(int, line.split(",")[:2]) for line in list(open(parts))[1:])
given = [labels[node] for node in range(graph.vcount())]
rows = [("nmi", igraph.compare_communities(given, graph.community_leiden("modularity"), "nmi"))]""",
    "igraph DrL": IGRAPH + "rows = enumerate(graph.layout_drl())",
    "NetworKit PLM, twice": NETWORKIT
    + """
graphs = graph, nk.graphio.EdgeListReader(' ', 0).read(path)
rows = zip(*(nk.community.PLM(own).run().getPartition().getVector() for own in graphs))""",
    "igraph counts": IGRAPH
    + "rows = enumerate([graph.ecount(), len(graph.connected_components())])",
}
COMMANDS = {
    "communities": ([], "NetworKit PLM"),
    "partition": (["-k8"], "scikit-learn"),
    "fiedler": ([], "SciPy vector"),
    "spectrum": (["-k8"], "SciPy values"),
    "eigenmap": ([], "scikit-learn map"),
    "embed": (["--dim=16"], "ProNE"),
    "coclusters": (["-k8"], "scikit-learn rows"),
    "hierarchy": ([], "igraph Louvain"),
    "local": (["0"], "NetworKit Nibble"),
    "score": ([PARTS], "igraph modularity"),
    "info": ([], "igraph counts"),
    "summary": ([], "igraph subgraphs"),
    "compare": ([PARTS], "igraph comparison"),
    "layout": ([], "igraph DrL"),
    "track": ([], "NetworKit PLM, twice"),
    "report": ([], "igraph DrL"),
}


def processes(name, path, command, options, peer):
    paths = [path] * (2 if command == "track" else 1)
    out = OUT.with_suffix(".html") if command == "report" else OUT
    arguments = {
        OURS: ["-m", "graphspectral", command, *paths, *options, "-o", out],
        peer: ["-c", FRAME.format(SCRIPTS[peer]), path, OUT, PARTS],
    }

    def call(arguments, _seed):
        subprocess.run([sys.executable, *arguments], check=True, capture_output=True)

    return Case(name, name, {key: partial(partial, call, each) for key, each in arguments.items()})


def main_job(n_edges, peer, name):
    return processes(name, edge_file(n_edges), "communities", [], peer)


def each_command(command, size, name):
    if command in ("score", "compare"):
        gs.write(gs.communities(families.load(doors.FAMILY, size)), PARTS)
    return processes(name, doors.edge_file(size), command, *COMMANDS[command])


def growth(n_edges, name):
    graph = gs.planted_partition(n_edges // 10, 12)
    return Case(
        name,
        name,
        {OURS: lambda: lambda seed: gs.communities(graph, 12, rng=seed).labels},
        lambda labels: {"AMI": gs.compare(labels, graph.columns["block"]).ami},
    )


def cases():
    for n_edges, peer in zip((10_000_000, 1_000_000, 1000), SCRIPTS, strict=False):
        yield f"main job, {n_edges:,} edges", partial(main_job, n_edges, peer)
    yield "file to result, 10,000,000 edges", partial(main_job, 10_000_000, "NetworKit PLM")
    for size in families.SIZES:
        for command in COMMANDS:
            yield f"{command} n={size}", partial(each_command, command, size)
    for n_edges in (10**6, 10**7, 10**8):
        yield f"growth, {n_edges:,} edges", partial(growth, n_edges)
