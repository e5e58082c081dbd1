import io
from itertools import combinations
from pathlib import Path
from xml.etree import ElementTree

import matplotlib
import nbclient
import nbformat
import networkx as nx
import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

import graphspectral as gs
from graphspectral.cli import main
from graphspectral.export.palette import class_colours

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
    assert {f"{name} (1)" for name in NAMES} <= texts(
        gs.plot.embedding, gs.eigenmap(graph), colours
    )
    shown = gs.plot.communities(gs.communities(graph), ax=Figure().subplots())
    shown.figure.savefig(io.BytesIO())  # \nope would fail as a formula
    assert {text.get_text() for text in shown.texts} == set(NAMES)
    for result in (gs.communities(graph), gs.eigenmap(graph), gs.fiedler(graph)):
        page = result._repr_html_()
        assert "&lt;b&gt;" in page
        assert "<b>" not in page
        assert "$x$" not in page


def drawn(*arguments, inches=(9, 7), **options):
    ax = gs.plot.communities(*arguments, ax=Figure(inches).subplots(), **options)
    FigureCanvasAgg(ax.figure).draw()
    return ax


def legend_of(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


@pytest.mark.parametrize("inches", [(3, 3), (9, 7)])
def test_labels_never_overlap(inches):
    boxes = [
        text.get_window_extent()
        for text in drawn(nx.les_miserables_graph(), inches=inches).texts
        if text.get_visible()
    ]
    assert len(boxes) > 3 * inches[0]
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))


def test_positions_colours_and_sizes_come_from_attributes():
    graph = nx.path_graph("abcd")
    for name, values in ("x", [0, 1, 2]), ("y", [5, 3, 4, 9]), ("team", "uuv"), ("age", [1, 2, 9]):
        nx.set_node_attributes(graph, dict(zip("abcd", values, strict=False)), name)
    ax = drawn(graph, positions=("x", "y"), color="team", size="age")
    marks = ax.collections[1]
    assert sorted(marks.get_offsets().tolist()) == [[0, 5], [1, 3], [2, 4]]
    assert marks.get_offsets()[marks.get_sizes().argmax()].tolist() == [2, 4]
    assert legend_of(ax) == ["u (2)", "v (1)", "no value (1)"]
    assert "1 node without a position" in ax.get_xlabel()
    assert legend_of(drawn(graph, "team")) == ["u (2)", "v (1)", "no value (1)"]


def test_names_weights_and_modes_are_in_the_legend():
    legend = legend_of(drawn(nx.les_miserables_graph(), names={"Myriel": "Digne"}))
    assert {"Digne (10)", "weight 1", "weight 31"} <= set(legend)
    sides = gs.coclusters(np.kron(np.eye(2), np.ones((3, 4))), 2)
    assert legend_of(drawn(sides))[-2:] == ["first mode (6)", "second mode (8)"]


def test_every_colour_shows_on_white():
    colours = class_colours(np.arange(-1, 400))
    luminances = ((colours + 0.055) / 1.055) ** 2.4 @ [0.2126, 0.7152, 0.0722]
    assert (1.05 / (luminances + 0.05)).min() >= 3


def test_gephi_gets_the_same_picture(tmp_path):
    found = gs.communities(nx.karate_club_graph())
    gs.write(found, tmp_path / "a.gexf", positions=True)
    gs.write(found, tmp_path / "a.graphml", positions=True)
    looks = [look for _, look in nx.read_gexf(tmp_path / "a.gexf").nodes(data="viz")]
    points = [[look["position"][axis] for axis in "xy"] for look in looks]
    assert np.corrcoef(np.ravel(points), gs.layout(found.graph).vectors.ravel())[0, 1] > 0.95
    assert [look["color"]["b"] for look in looks] == [[178, 0][label] for label in found.labels]
    other = nx.read_graphml(tmp_path / "a.graphml").nodes["0"]
    assert [other["x"], other["size"]] == [points[0][0], looks[0]["size"]]


def test_the_timeline_has_a_bar_for_each_community():
    found = gs.track({"$a$": nx.ring_of_cliques(3, 6), "b": nx.ring_of_cliques(4, 7)})
    assert "$a$" in texts(gs.plot.timeline, found)
    ax = gs.plot.timeline(found, ax=Figure().subplots())
    assert [bar.get_height() for bar in ax.patches] == [6] * 3 + [7] * 4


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
     "coclusters", "hierarchy", "local 0 1", "layout", "summary", "compare club"],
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
    (tmp_path / "datasets").symlink_to(ROOT / "datasets")
    (folder := tmp_path / "notebooks").mkdir()
    notebook = nbclient.execute(nbformat.read(path, 4), cwd=folder, timeout=300)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("image/png" in output.get("data", {}) for output in outputs)


def test_labels_take_texts_and_colours_take_lists():
    graph = nx.karate_club_graph()
    nx.set_node_attributes(graph, {node: ["a", node % 2] for node in graph}, "tags")
    assert [text.get_text() for text in drawn(graph, labels={0: "Hi"}).texts] == ["Hi"]
    assert len(drawn(graph, labels=True).texts) == 34
    assert legend_of(drawn(graph, color="tags"))[0] == "['a', 0] (17)"
