"""Valid tests of a null model that was fitted to the very graph that it tests.

Such a graph is closer to the fitted model than the model's own samples are, and not in an even
way, so its rank among those samples is not uniform. The p-values then come from other samples,
among which the graph is one like any other if the null holds.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from subconf._core.runtime import generator, sample_seeds
from subconf.ensembles.base import Model
from subconf.ensembles.canonical.model import Canonical
from subconf.ensembles.conditioned import Conditioned
from subconf.ensembles.constraints.align import aligned, only_cover
from subconf.ensembles.constraints.membership import meets
from subconf.ensembles.microcanonical.model import Microcanonical
from subconf.errors import OutOfMemory, SubconfError
from subconf.models.kept import Groups, keeping
from subconf.models.reciprocal import Reciprocal
from subconf.significance.chains import starts_at
from subconf.significance.sampling import Draw, Sampling
from subconf.structure.configuration import as_configuration, merge_layers
from subconf.structure.graph import Graph

# The error of a search for atoms is measured by this many short searches, in the graph and again in
# its samples. Together they take about as long as the one full search.
_REFITS, _REFIT_EFFORT = 15, 0.03
_SAMPLES_FOR_A_REFIT = 8  # The error of their mean alone widens the test by 12%.


class Test(NamedTuple):
    """The observed values in the first row, the test's samples below, and what those are."""

    values: NDArray[Any]
    samples: str


def calibrated_values(
    model: Model, own: NDArray[Any], sampling: Sampling, rng: np.random.Generator
) -> Test | None:
    """What to rank the observed values among; None if the model's `own` samples will do."""
    graph, n_samples = sampling.graph, len(own) - 1
    if exact := _conditioned(model, graph):
        values = sampling.values(exact, sample_seeds(n_samples, rng))
        return Test(values, "further samples, which keep exactly what the null keeps on average")
    # The graph sets the limit on the components, so it is always at that limit, and samples not.
    if isinstance(model, Conditioned) and starts_at(model, graph):
        if (equal := model._with_equal_components()) is None:
            return None
        values = sampling.values(equal, sample_seeds(n_samples, rng))
        return Test(values, "further samples, which have exactly as many components")
    if not isinstance(model, Microcanonical) or (variant := model._inferred) is None:
        return None
    graph = graph if model.atoms.layered else merge_layers(graph)
    if not _was_found_in(model, graph):
        return None
    if (model.atoms.orders > 2).any():
        refit = _Refit(sampling.draw(model), variant, model.constraints.blocks)
        return _widened(own, [refit, replace(refit, draw=_Given(graph))], sampling, rng)
    # The degrees of each kind of pair settle the probability of a graph in every such model.
    has_pairs = (model.atoms.edge_counts > 1).any()
    groups = Groups(sides=model.constraints.blocks)
    exact_degrees = keeping(graph, "pairs" if has_pairs else "edges", "orbit", groups, False).model
    values = sampling.values(exact_degrees, sample_seeds(n_samples, rng))
    return Test(values, "further samples, which keep the exact degrees")


def _conditioned(model: Model, graph: Graph) -> Microcanonical | None:
    """The model whose constraints hold exactly, if they are the graph's own.

    All graphs that meet a canonical model's constraints exactly are equally likely in it, whatever
    its parameters are. So the test against them is exact.
    """
    if isinstance(model, Reciprocal):
        return model._exactly(graph)
    if not isinstance(model, Canonical):
        return None
    held = model.constraints
    counts, degrees = np.rint(held.counts), np.rint(held.degrees)
    if not (np.array_equal(counts, held.counts) and np.array_equal(degrees, held.degrees)):
        return None
    whole = replace(held, counts=counts.astype(np.int64), degrees=degrees.astype(np.int32))
    try:
        start = aligned(only_cover(graph, whole, model.multi, False), whole)
    except OutOfMemory:
        raise
    except SubconfError:  # The graph does not show its configuration, so no fit was made to it.
        return None
    if start is None or not meets(start, whole):
        return None
    return Microcanonical._trusted(whole, start)


def _was_found_in(model: Microcanonical, graph: Graph) -> bool:
    """Whether the cover that the model was made from gives each vertex its degrees in the graph."""
    if model._start is None:
        return False
    own = Microcanonical.from_configuration(graph).constraints
    covered = aligned(as_configuration(model._start.project()), own)
    return covered is not None and meets(covered, own)


def _widened(
    own: NDArray[Any], refits: list[_Refit], sampling: Sampling, rng: np.random.Generator
) -> Test:
    """The model's samples, each moved by an error as large as the search for its atoms makes.

    A search takes copies that arose by chance for placed ones, and misses rare atoms, so the means
    of the model that it finds are off. No exact test is known. Searching again in the samples shows
    the bias where the truth is known, and searching again in the graph shows how far other covers
    of it disagree. Each sample gets a normal error with the sum of those mean squares.
    """
    values = own.astype(np.float64)
    mean = values[1:].mean(axis=0)
    for refit in refits:
        rows = sampling.rows(refit, sample_seeds(_REFITS, rng), "refits")
        for error in np.array(rows).astype(np.float64).mean(axis=1) - mean:
            values[1:] += np.outer(rng.normal(size=len(values) - 1), error / math.sqrt(_REFITS))
    return Test(values, "samples with added noise, as large as the uncertainty about the atoms")


@dataclass(frozen=True)
class _Given:
    graph: Graph

    def __call__(self, seed: int, threads: int) -> list[Graph]:
        return [self.graph]


@dataclass(frozen=True)
class _Refit:
    """Draws a graph, finds its atoms by a short search, and gives samples of their model."""

    draw: Draw
    variant: str
    sides: NDArray[Any] | None

    def __call__(self, seed: int, threads: int) -> list[Graph]:
        from subconf.inference.decompose import decompose

        (graph,), rng = self.draw(seed, threads), generator(seed)
        fit = decompose(
            graph,
            constrain=self.variant,
            rng=rng,
            effort=_REFIT_EFFORT,
            find_blocks=False,
            threads=threads,
            progress=False,
        )
        model = Microcanonical.from_configuration(fit.cover, self.variant, self.sides)
        samples = model.samples(_SAMPLES_FOR_A_REFIT, rng, threads)
        return [sample.project(threads=threads) for sample in samples]
