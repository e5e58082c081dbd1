import io
from pathlib import Path
from xml.etree import ElementTree

import matplotlib
import nbclient
import nbformat
import networkx as nx
import numpy as np
import pytest
from matplotlib.figure import Figure

import graphspectral as gs
from graphspectral.cli import main
from graphspectral.plot.layout import disc_layout

ROOT = Path(__file__).parents[2]
NAMES = ["$x$", "<b>", r"$\nope$", "_hidden", "a", "b"]


def texts(draw, *arguments):
    figure = Figure()
    ax = figure.subplots()
    assert draw(*arguments, ax=ax) is ax
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        figure.savefig(svg := io.StringIO(), format="svg")
    return {text.strip() for text in ElementTree.fromstring(svg.getvalue()).itertext()}


def test_names_stay_text():
    graph = nx.relabel_nodes(nx.barbell_graph(3, 0), dict(enumerate(NAMES)))
    colours = dict(zip(NAMES, NAMES, strict=True))
    assert set(NAMES) <= texts(gs.plot.embedding, gs.eigenmap(graph), colours)
    shown = gs.plot.communities(gs.communities(graph), ax=Figure().subplots())
    shown.figure.savefig(io.BytesIO())  # \nope would fail as a formula
    assert [text.get_text() for text in shown.texts] == NAMES
    for result in (gs.communities(graph), gs.eigenmap(graph), gs.fiedler(graph)):
        page = result._repr_html_()
        assert "&lt;b&gt;" in page
        assert "<b>" not in page
        assert "$x$" not in page


def test_two_hundred_communities_do_not_overlap():
    rng = np.random.default_rng(0)
    radii, links = rng.uniform(1, 8, 200), rng.random((200, 200)) ** 8
    centres = disc_layout(links + links.T, radii)
    distances = np.linalg.norm(centres - centres[:, None], axis=2) + 99 * np.eye(200)
    assert (distances >= radii + radii[:, None]).all()


def test_the_adjacency_picture_is_the_ordered_matrix():
    graph = nx.Graph([(0, 2), (1, 3)])
    ax = gs.plot.adjacency(gs.as_graph(graph, nodes=range(4)), ax=Figure().subplots())
    np.testing.assert_array_equal(
        ax.images[0].get_array().filled(0), np.kron(np.eye(2), [[0, 1], [1, 0]])
    )


@pytest.mark.parametrize("graph", [nx.empty_graph(1), nx.path_graph(2), nx.ring_of_cliques(450, 5)])
def test_extreme_sizes(graph):
    found = gs.communities(graph)
    for draw in (gs.plot.communities, gs.plot.adjacency):
        assert any(f"{len(graph):,} node" in text for text in texts(draw, found))


@pytest.mark.parametrize(
    "command",
    ["communities", "partition", "fiedler", "spectrum", "eigenmap", "embed", "score club", "info",
     "coclusters", "hierarchy", "local 0 1"],
)  # fmt: skip
def test_every_command_draws(command, tmp_path):
    name, *rest = command.split()
    assert (
        main(
            [name, str(ROOT / "datasets/karate.graphml"), *rest, "--plot", str(tmp_path / "p.png")]
        )
        == 0
    )
    assert (tmp_path / "p.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    "path", sorted((ROOT / "notebooks").glob("*.ipynb")), ids=lambda path: path.stem
)
def test_notebooks_run_and_draw(path, tmp_path, monkeypatch):
    monkeypatch.delenv("MPLBACKEND")
    notebook = nbclient.execute(nbformat.read(path, 4), cwd=tmp_path, timeout=300)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("image/png" in output.get("data", {}) for output in outputs)
