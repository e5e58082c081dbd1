"""Whatever a picture is asked to show, as one partition of one graph."""

from dataclasses import replace
from typing import Any

import numpy as np

from graphspectral.community.coclusters import Coclusters
from graphspectral.community.communities import communities
from graphspectral.io.assembly import two_kinds
from graphspectral.io.convert import as_graph
from graphspectral.results.labels import values_by_node
from graphspectral.results.partition import Partition, make_partition
from graphspectral.runtime.errors import InputError, brief, counted


def subject_of(found: Any, parts: Any = None) -> tuple[Partition, dict[int, str]]:
    """Return the partition, and the names that its labels stand for. A graph without `parts` is
    divided into communities. Nodes whose value is missing make one stray, named for that.
    """
    if isinstance(found, Coclusters):
        found = _both_sides(*found)
    if isinstance(found, Partition) and parts is None:
        return found, {}
    graph = found.graph if isinstance(found, Partition) else as_graph(found)
    if parts is None:
        return communities(graph), {}
    if isinstance(parts, Partition) and parts.nodes == graph.nodes:
        return parts, {}
    values = values_by_node(graph, parts)
    found = make_partition(graph, values.codes + np.int64(1), values.codes < 0)
    codes = values.codes[np.unique(found.labels, return_index=True)[1]].tolist()
    return found, {
        label: "no value" if code < 0 else str(values.categories[code])
        for label, code in enumerate(codes)
    }


def title_of(found: Partition) -> str:
    """Return a picture's title."""
    noun = ("part", "parts") if found.kind == "parts" else ("community", "communities")
    return f"{counted(found.n_communities, *noun)}, {counted(found.graph.n_nodes, 'node')}"


def community_names(found: Partition, names: Any, known: dict[int, str]) -> dict[int, str]:
    """Return a name for each community: the caller's, a known one, or its label and its traits."""
    return (known or _described(found)) | ({} if names is None else _given(found, names))


def _described(found: Partition) -> dict[int, str]:
    table = found.summary()
    traits = table.get("description", [""] * len(table))
    leaders = (members[0] if isinstance(members[0], str) else "" for members in table.top_members)
    return {
        label: f"{label}: {trait or leader}" if trait or leader else str(label)
        for label, trait, leader in zip(table.index, traits, leaders, strict=True)
    }


def _given(found: Partition, names: Any) -> dict[int, str]:
    """Names come in a list, by label, or by a member of each community."""
    if isinstance(names, str):
        raise InputError("names must be a list, or a mapping or Series by community")
    if not hasattr(names, "items"):
        names = dict(zip(found.community_labels.tolist(), names, strict=False))
    given = {}
    for key, name in names.items():
        if not isinstance(key, int | np.integer) and key not in found.graph.positions:
            raise InputError(f"names has the key {brief(key)}, which is no label and no node")
        if name is not None and str(name):
            given[int(key) if isinstance(key, int | np.integer) else found.label_of(key)] = str(
                name
            )
    return given


def _both_sides(rows: Partition, columns: Partition) -> Partition:
    """In a directed graph a node has its community as a sender, or else as a receiver."""
    k, graph = rows.n_communities, rows.graph
    labels = np.where(rows.is_stray, k, rows.labels), np.where(columns.is_stray, k, columns.labels)
    if rows.joint is None:
        joined = np.where(rows.is_stray, labels[1], labels[0])
    else:
        joined, nodes = np.concatenate(labels), (*rows.nodes, *columns.nodes)
        is_second = np.arange(len(nodes)) >= len(rows.nodes)
        if len(set(nodes)) < len(nodes):
            nodes = tuple(two_kinds(nodes, is_second, ["row", "column"]).nodes)
        shared = rows.graph.columns.keys() & columns.graph.columns.keys()
        fields = {name: rows.graph.columns[name] + columns.graph.columns[name] for name in shared}
        fields["bipartite"] = is_second.astype(int).tolist()
        graph = replace(rows.joint, nodes=nodes, columns=fields)
    return Partition(joined, k, graph, rows.selection)
