"""A real cluster of separate processes, on loopback."""

import os
import signal

import dask.dataframe as dd
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster

import graphspectral as gs
from graphspectral.cli import main
from graphspectral.distributed.grid import Grid
from tests.families import accuracy

pytestmark = pytest.mark.xdist_group("cluster")


@pytest.fixture(scope="module")
def client():
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(n_workers=4, **options) as cluster, Client(cluster) as client:
        yield client


@pytest.fixture(scope="module")
def case(client):
    """Weighted edges with sparse ids, a loop, a repeat, a stray pair and a node without weight."""
    planted = gs.planted_partition(3000, 4, mixing=0.3).largest_component()
    edges = nx.to_pandas_edgelist(planted.to_networkx())
    edges["weight"] = np.random.default_rng(0).integers(1, 4, len(edges))
    extra = pd.DataFrame(
        [(5, 5, 2), (4000, 4001, 1), (4001, 4000, 2), (4002, 0, 0)], columns=edges.columns
    )
    edges = pd.concat([edges, extra, edges[:1]], ignore_index=True)
    edges[["source", "target"]] *= 2**41 + 1
    blocks = planted.attributes["block"].rename(lambda node: node * (2**41 + 1))
    return gs.as_graph(edges), gs.distributed.from_dask(dd.from_pandas(edges, 3)), blocks


@pytest.fixture(params=["on one worker", "in bands"])
def room(request, case, monkeypatch):
    """With little memory, the graph must stay on its shards."""
    if request.param == "in bands":
        monkeypatch.setattr(case[1].grid, "memory", 2e6)


def by_node(result):
    return result.to_dask().compute().set_index("node")


def test_the_graph_is_the_same(case):
    local, remote, _ = case
    assert (remote.n_nodes, remote.n_edges, remote.volume) == (
        local.n_nodes,
        local.n_edges,
        local.degrees.sum(),
    )
    assert sorted(remote.components.sizes) == sorted(local.components.sizes)


@pytest.mark.parametrize(
    ("kind", "k"), [("symmetric", 6), ("random_walk", 2), ("combinatorial", 4)]
)
def test_eigenpairs_equal_one_machines(case, room, kind, k):
    local, remote, _ = case
    found = gs.spectrum(remote, k, kind=kind, tol=1e-6 if kind == "symmetric" else 1e-2)
    np.testing.assert_allclose(
        found.values, gs.spectrum(local, k, kind=kind).values, 1e-6 if kind == "symmetric" else 1e-2
    )
    vectors = by_node(found).loc[list(local.nodes)].to_numpy()
    errors = np.linalg.norm(gs.laplacian(local, kind) @ vectors - vectors * found.values, axis=0)
    np.testing.assert_allclose(errors, found.residuals, atol=1e-8)
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=0), 1)


@pytest.mark.parametrize("k", [4, None])
def test_communities_and_scores(case, room, k):
    local, remote, blocks = case
    found, expected = gs.communities(remote, k), gs.communities(local, k)
    labels, confidence = (column for _, column in by_node(found).items())
    assert gs.compare(labels, blocks).ami > gs.compare(expected, blocks).ami - 0.01
    assert confidence.mean() == pytest.approx(expected.confidence.mean(), abs=0.005)
    assert (found.n_communities, found.sizes[4:].tolist()) == (4, [2, 1])
    table = dd.from_pandas(labels.sample(frac=1).reset_index(), 2)
    for score in (gs.modularity, gs.normalized_cut, gs.ratio_cut, gs.conductance):
        np.testing.assert_allclose(score(remote, found), score(local, labels))
    assert gs.modularity(remote, table) == pytest.approx(found.modularity)


@pytest.mark.parametrize(("k", "mixing"), [(6, 0.45), (2, 0.45), (6, 1)])
def test_borders_that_contraction_blurs_are_judged_on_the_nodes(client, k, mixing):
    rng = np.random.default_rng(0)
    sources, targets = rng.integers(6000, size=(2, 40_000))
    targets += (sources % k - targets % k) * (rng.random(40_000) > mixing)
    edges = pd.DataFrame({"source": sources, "target": targets})
    remote = gs.distributed.from_dask(dd.from_pandas(edges, 2))
    remote.grid.memory = 5e6
    found, expected = by_node(gs.communities(remote)), gs.communities(edges)
    blocks = {node: node % k for node in expected.nodes}
    assert found["community"].nunique() == len(expected)
    assert gs.compare(found, blocks).ami > gs.compare(expected, blocks).ami - 0.01


def test_a_mesh_is_divided_in_bands(client):
    mesh = nx.convert_node_labels_to_integers(nx.grid_2d_graph(8, 700))
    remote = gs.distributed.from_dask(dd.from_pandas(nx.to_pandas_edgelist(mesh), 2))
    remote.grid.memory = 2e6
    assert gs.communities(remote, 4).modularity > gs.communities(mesh, 4).modularity - 0.01


def test_a_deep_mesh_that_fits_one_worker_has_its_exact_spectrum(client):
    remote = gs.distributed.from_dask(dd.from_pandas(nx.to_pandas_edgelist(nx.path_graph(900)), 2))
    np.testing.assert_allclose(
        gs.spectrum(remote, 3).values, 1 - np.cos(np.arange(3) * np.pi / 899)
    )
    assert remote.component_sizes.tolist() == [900]


def test_features_on_shards_are_as_smooth_as_on_one_machine(client):
    graph = gs.planted_partition(2000, 8, mixing=0.1).largest_component()
    edges = nx.to_pandas_edgelist(graph.to_networkx())
    remote = gs.distributed.from_dask(dd.from_pandas(edges, 2))
    remote.grid.memory = 2e6
    roughness = [
        np.mean((rows.loc[edges["source"]].to_numpy() - rows.loc[edges["target"]].to_numpy()) ** 2)
        for rows in (by_node(gs.embed(remote, 8)), gs.embed(graph, 8).to_pandas())
    ]
    assert roughness[0] == pytest.approx(roughness[1], rel=0.05)


def test_features(case, room):
    _, remote, blocks = case
    features = by_node(gs.embed(remote, 16))
    assert accuracy(features.loc[blocks.index], blocks) > 0.97
    assert not features.loc[4002 * (2**41 + 1)].any()
    assert by_node(gs.embed(remote, 1))["x0"].std() > 0.1


def test_what_is_not_supported_says_so(case):
    remote = case[1]
    for call in (
        gs.fiedler,
        lambda g: gs.communities(g, 2, objective="modularity"),
    ):
        with pytest.raises(gs.InputError, match="on a cluster"):
            call(remote)
    with pytest.raises(AttributeError, match="to_dask"):
        gs.communities(remote).summary()


def test_text_parts_written_both_ways_through_the_command(client, tmp_path):
    source = nx.relabel_nodes(nx.planted_partition_graph(2, 100, 0.2, 0.01, seed=0), "n{}".format)
    edges = nx.to_pandas_edgelist(source.to_directed()).sample(frac=1, random_state=0)
    (tmp_path / "in").mkdir()
    for name, rows in (("a.csv", edges[:900]), ("b.csv.gz", edges[900:]), ("c.csv", edges[:0])):
        rows.to_csv(tmp_path / "in" / name, index=False)
    assert gs.distributed.read(tmp_path / "in").volume == 2 * len(source.edges)
    out = str(tmp_path / "out.parquet")
    assert (
        main(
            [
                "communities",
                str(tmp_path / "in"),
                "-k2",
                "-o",
                out,
                "--scheduler",
                client.scheduler.address,
            ]
        )
        == 0
    )
    found = pd.read_parquet(out).set_index("node")
    assert gs.compare(found, dict(source.nodes(data="block"))).ari == 1


def test_every_part_of_a_nested_folder_is_read_once(client, tmp_path, capfd):
    edges = pd.DataFrame({"source": [1, 2, 3], "target": [2, 3, 4], "weight": [1, 2, 2]})
    folder = tmp_path / "edges"
    edges.assign(year=[2020, 2020, 2021]).to_parquet(folder, partition_cols=["year", "weight"])
    (folder / "_temporary").mkdir()
    (folder / "_temporary" / "draft.csv").write_text("8,9\n")
    for paths in (folder, folder.as_uri(), [folder, folder / "year=*"]):
        assert gs.distributed.read(paths).volume == 10
    with pytest.raises(gs.InputError, match=r"no file matches .*other"):
        gs.distributed.read([folder, tmp_path / "other*"])
    assert main(["info", str(folder), "--scheduler", client.scheduler.address]) == 0
    assert capfd.readouterr().out.splitlines()[1] == "4,3,5.0,1,4,0"


@pytest.mark.parametrize("large", [2**63 - 1, 2**64 - 1])
@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_long_ids_stay_integers(client, tmp_path, large, suffix):
    for name, ends in ("a", (1, 2)), ("b", (2, large)):
        frame = pd.DataFrame([ends], columns=["source", "target"], dtype="uint64")
        getattr(frame, f"to_{suffix}")(tmp_path / f"{name}.{suffix}", index=False)
    found = gs.communities(remote := gs.distributed.read(tmp_path), 1)
    assert sorted(by_node(found).index.tolist()) == [1, 2, large]
    assert gs.modularity(remote, found.to_dask()) == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [("userId,movieId\n1,1\n1,2\n2,3\n3,4\n", "two kinds of node"), ("1,2\n2,NA\n3,1\n", "NA")],
)
def test_a_part_in_doubt_is_refused_as_on_one_machine(client, tmp_path, text, message):
    (path := tmp_path / "part.csv").write_text(text)
    for read in (gs.read, gs.distributed.read):
        with pytest.raises(gs.InputError, match=message):
            read(path)


def test_an_end_in_the_index_and_whole_floats(client, tmp_path):
    edges = pd.DataFrame({"source": [1.0, 2, 3], "target": [2, 3, 4], "weight": [7, 8, 9]})
    frame = dd.from_pandas(edges.set_index("source"), 2)
    frame.to_parquet(tmp_path / "indexed")
    dd.from_pandas(edges.set_axis(["p", "q", "weight"], axis=1), 1).to_parquet(tmp_path / "plain")
    for remote in (gs.distributed.from_dask(frame), *map(gs.distributed.read, tmp_path.iterdir())):
        assert (remote.n_nodes, remote.volume) == (4, 48)


def test_a_readme_is_no_part_and_parts_that_differ_are_named(client, tmp_path):
    (tmp_path / "README.txt").write_text("Edge list\nExported yesterday\n")
    (tmp_path / "a.csv").write_text("source,target\n1,2\n")
    assert gs.distributed.read(tmp_path).n_nodes == 2
    (tmp_path / "b.csv").write_text("source,target,weight\n2,3,5\n")
    with pytest.raises(gs.InputError, match=r"a\.csv has .* no weight.*b\.csv has .* 'weight'"):
        gs.distributed.read(tmp_path)


def test_a_bad_weight_names_its_file_and_line(client, tmp_path):
    (tmp_path / "part.txt").write_text("1 2 1\n2 3 -1\n")
    with pytest.raises(gs.InputError, match=r"part\.txt: line 2"):
        gs.distributed.read(tmp_path / "*.txt")


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_a_killed_worker_changes_nothing(client, case, monkeypatch):
    monkeypatch.setattr(case[1].grid, "memory", 2e6)
    expected, calls, each = by_node(gs.communities(case[1])), [], Grid.each

    def each_and_kill(*arguments):
        calls.append(arguments)
        if len(calls) == 8:
            os.kill(client.run(os.getpid)[case[1].grid.workers[0]], signal.SIGKILL)
        return each(*arguments)

    monkeypatch.setattr(Grid, "each", each_and_kill)
    assert by_node(gs.communities(case[1])).equals(expected)
    assert len(calls) > 8
