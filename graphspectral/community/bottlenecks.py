"""Communities that bottlenecks set apart, whatever their sizes.

The planted partition model expects each community to be mixed throughout. Where a large one has a
shape, as a cloud of points has, halving it fits that model better than parting it from a small
neighbour. The normalized cut is not misled by that.
"""

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.multilevel.coarsening import level_totals
from graphspectral.multilevel.core_groups import CoreGroups, move_nodes
from graphspectral.multilevel.merging import exactly_k
from graphspectral.multilevel.objectives import cut_objective
from graphspectral.multilevel.refinement import refine
from graphspectral.scores.totals import are_fragments

# The factors by which the cut must be lower, before and after it is refined.
_PROMISING, _NARROWER = 1.05, 1.5
_PATIENCE = 20
_N_CYCLES = 2


def prefer_bottlenecks(
    cores: CoreGroups, labels: Array, patches: Array, components: Array, rng: np.random.Generator
) -> Array:
    """Return the labels, unless as many parts, none of them a fragment, have a far lower cut.

    Those parts are merged from `patches`, which label the cores.
    """
    level, k, objective = cores.coarse, int(labels.max()) + 1, cut_objective()
    parted = exactly_k(level, patches, cores.of_nodes(components), k, objective)
    usual_cut = level_totals(cores.fine, labels).normalized_cut()

    def beats_by(factor: float) -> bool:
        totals = level_totals(level, parted)
        has_fragments = are_fragments(totals.volumes, k).any()
        return factor * totals.normalized_cut() < usual_cut and not has_fragments

    if not beats_by(_PROMISING):
        return labels
    for _ in range(_N_CYCLES):
        parted = refine(level, parted, objective, rng, patience=_PATIENCE)
    if not beats_by(_NARROWER):
        return labels
    return move_nodes(cores, parted[cores.owners], objective, rng)
