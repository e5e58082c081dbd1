"""`track`, on planted histories."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import graphspectral as gs
from tests.histories import found_events, history

RING = nx.ring_of_cliques(4, 6)


@pytest.mark.parametrize("seed", range(4))
def test_planted_events_are_found(seed):
    graphs, events = history(seed, degree=8)
    assert found_events(gs.track(graphs)) == events


def test_sampling_again_makes_no_event_where_a_search_wavers():
    graphs, _ = history(0, n_groups=20, size=16, churn=0, is_eventful=False, degree=8)
    assert len(gs.track([gs.communities(graph) for graph in graphs]).events)
    assert gs.track(graphs).events.empty


def test_a_label_outlasts_a_death_and_an_absence(tmp_path):
    fewer = RING.subgraph(range(6, 24))
    found = gs.track([RING, fewer, RING])
    assert found.to_pandas().loc[[0, 23]].fillna(-1).to_numpy().tolist() == [[0, -1, 0], [3, 3, 3]]
    assert found.events["event"].tolist() == ["death", "birth"]
    gs.save(found, tmp_path / "timeline.npz")
    pd.testing.assert_frame_equal(gs.load(tmp_path / "timeline.npz").events, found.events)

    middle = found.partitions[1]
    assert (middle.n_communities, middle[0], middle.is_stray.any()) == (3, frozenset(), False)
    assert list(middle.summary().index) == list(middle.mixing()) == [1, 2, 3]
    assert middle.modularity == pytest.approx(nx.community.modularity(fewer, middle))
    assert middle.confidence.min() > 0.9
    assert gs.stability(fewer, middle, n_samples=2).index.tolist() == [1, 2, 3]
    assert set(gs.communities(RING, start=middle)) == set(gs.communities(RING))


@pytest.mark.parametrize(
    ("stamp", "window", "times"),
    [
        (lambda step, jitter: step, None, [0, 1, 2]),
        (lambda step, jitter: 10 * step + 9 * jitter, 10, [0, 10, 20]),
        (lambda step, jitter: np.array(["spring", "summer", "autumn"])[step], None, ["spring"]),
        (
            lambda step, jitter: [f"2024-0{step + 1}-{1 + 27 * late:02}" for late in jitter],
            "M",
            [pd.Timestamp("2024-01-01"), pd.Timestamp("2024-02-01")],
        ),
        (
            lambda step, jitter: (
                pd.Timestamp("2024-01-03") + pd.to_timedelta(7 * step + jitter, "D")
            ),
            "7D",
            [pd.Timestamp("2024-01-03"), pd.Timestamp("2024-01-10")],
        ),
    ],
)
def test_a_table_with_times_is_its_snapshots(stamp, window, times, tmp_path):
    graphs, _ = history(0, n_steps=3)
    table = pd.concat(
        edges.assign(when=stamp(step, np.arange(len(edges)) % 2))
        for step, edges in enumerate(graphs)
    )
    table.to_csv(tmp_path / "edges.csv", index=False)
    for source in (table, tmp_path / "edges.csv"):
        found = gs.track(source, time="when", window=window)
        assert list(found.times[: len(times)]) == times
        assert [own.graph.n_edges for own in found.partitions] == [
            gs.as_graph(edges).n_edges for edges in graphs
        ]


def test_named_times_come_in_their_own_order():
    def times(names):
        ends = {"source": list("abcd"), "target": list("bcda")}
        return gs.track(pd.DataFrame(ends).assign(when=names), time="when").times

    assert times(["w10", "w2", "w10", "w1"]) == ("w1", "w2", "w10")
    assert times(pd.Categorical(list("xyxz"), list("zyx"), ordered=True)) == tuple("zyx")
    with pytest.raises(gs.InputError, match="not clear"):
        times(list("xyxz"))


def test_an_empty_snapshot_is_an_absence():
    found = gs.track([RING, nx.Graph(), RING])
    assert found.events["event"].tolist() == ["death"] * 4 + ["birth"] * 4
    assert found.to_pandas().loc[23].fillna(-1).tolist() == [3, -1, 3]
    assert len(gs.plot.timeline(found).patches) == 8


def test_ids_of_two_types_are_refused():
    with pytest.raises(gs.InputError, match="node_type"):
        gs.track([RING, nx.relabel_nodes(RING, str)])


@pytest.mark.parametrize(
    ("when", "options", "message"),
    [
        ([1, 2], {}, "with time="),
        ([1, 2], {"time": "day"}, "no field 'day'"),
        ([1, None], {"time": "when"}, "missing for 1 edge, the first from 'b'"),
        (["01/02/2024", "02/01/2024"], {"time": "when"}, "either order"),
        ([1, 2], {"time": "when", "window": "7D"}, "positive number"),
        (["2024-01-01"] * 2, {"time": "when", "window": 7}, "such as '7D'"),
    ],
)
def test_times_that_cannot_be_used(when, options, message):
    table = pd.DataFrame({"source": ["a", "b"], "target": ["b", "c"], "when": when})
    with pytest.raises(gs.InputError, match=message):
        gs.track(table, **options)
