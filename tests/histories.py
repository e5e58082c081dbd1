"""Planted histories: groups that are born, die, split and merge, sampled afresh at each time."""

from collections import Counter

import numpy as np
import pandas as pd


def sample(groups, rng, degree=16, mixing=0.25):
    """Return the edges of a degree-corrected planted partition."""
    nodes = np.concatenate(groups)
    sizes = np.array([len(group) for group in groups])
    own = np.repeat(np.arange(len(groups)), sizes)
    activity = 1 + nodes % 3
    sources = rng.choice(len(nodes), degree * len(nodes) // 2, p=activity / activity.sum())
    inside = (np.cumsum(sizes) - sizes)[own[sources]] + rng.integers(sizes[own[sources]])
    anywhere = rng.integers(len(nodes), size=len(sources))
    targets = np.where(rng.random(len(sources)) < mixing, anywhere, inside)
    edges = pd.DataFrame(np.sort([nodes[sources], nodes[targets]], axis=0).T)
    return edges.drop_duplicates().set_axis(["source", "target"], axis=1)


def history(seed, n_steps=6, n_groups=10, size=80, churn=0.05, is_eventful=True, **options):
    """Return the snapshots, and the count of each (time, event)."""
    rng = np.random.default_rng(seed)
    sizes = rng.integers(size // 2, 3 * size // 2, n_groups)
    groups, n_nodes = np.split(np.arange(sizes.sum()), np.cumsum(sizes)[:-1]), sizes.sum()
    graphs, events = [sample(groups, rng, **options)], Counter()
    for time in range(1, n_steps):
        waiting = [rng.permutation(groups[i]) for i in rng.permutation(len(groups))]
        groups = []
        for event in rng.choice(["birth", "death", "split", "merge"], 2 * is_eventful, False):
            events[time, str(event)] += 1
            if event == "birth":
                groups.append(n_nodes + np.arange(size))
                n_nodes += size
            elif event == "split":
                groups += np.array_split(waiting.pop(np.argmax(list(map(len, waiting)))), 2)
            elif event == "merge":
                groups.append(np.append(waiting.pop(), waiting.pop()))
            else:
                waiting.pop()
        groups += waiting
        movers = [group[: int(churn * len(group))] for group in groups]
        groups = [np.append(g[len(movers[i]) :], movers[i - 1]) for i, g in enumerate(groups)]
        graphs.append(sample(groups, rng, **options))
    return graphs, events


def found_events(timeline):
    return Counter(timeline.events[["time", "event"]].itertuples(index=False, name=None))
