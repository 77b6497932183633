"""Find the level of cells at which samples have the clustering that was asked for.

Cells make most of the triangles, but dense communities and hubs make others, for which there is no
good formula. So the clustering is measured on trial samples. In a large model, those are drawn from
a part of the communities.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from subconf._core.runtime import draw_seed
from subconf.ensembles.microcanonical.model import Microcanonical
from subconf.errors import SubconfError
from subconf.measures.connectivity import plain
from subconf.measures.subgraphs import clustering_weights, vertex_triangles
from subconf.models.benchmarks.guests import draw_guests
from subconf.models.benchmarks.parameters import Parameters
from subconf.models.benchmarks.pools import tested_model
from subconf.models.benchmarks.population import Population
from subconf.models.benchmarks.roles import MOST_LEVEL, Roles, RoleSearch
from subconf.structure.graph import Graph

_TRIAL_VERTICES, _TRIAL_COMMUNITIES = 16_000, 16  # A trial has at least so many, if there are.
_HUB_EDGES = 4
_MOST_SAMPLES = 8  # A smaller model is measured on several samples.
_AIMED, _ACCEPTED = 0.01, 0.025  # Relative errors of the clustering.
_MOST_TRIALS = 24
# The first levels are guessed from the usual clustering at the level 0, and its rise up to 1.
_GUESSES, _TYPICAL_LEAST, _TYPICAL_SLOPE = 3, 0.08, 0.5


class Trial(NamedTuple):
    """The roles at one level, and their mean clustering. That is NaN if they miss the mixing."""

    level: float
    roles: Roles
    clustering: float


def calibrated(
    search: RoleSearch, given: Parameters, rng: np.random.Generator, threads: int
) -> Trial:
    """Return roles with the given clustering, or refuse it and name the range that was reached."""
    assert given.clustering is not None
    people, wanted = search.people, given.clustering
    step = min(
        len(people.degrees) // _TRIAL_VERTICES,
        len(people.sizes) // _TRIAL_COMMUNITIES,
        # Two hubs that would expect several common edges in a part need the whole to show it.
        int(_HUB_EDGES * given.n_vertices * given.mean_degree / int(people.degrees.max()) ** 2),
    )
    small = search
    if step > 1:
        part = people.every(step)
        small = RoleSearch(part, draw_guests(part, given, rng), draw_seed(rng), threads)
    trials: list[Trial] = []

    def miss(trial: Trial) -> float:
        return math.inf if math.isnan(trial.clustering) else abs(trial.clustering - wanted)

    while (level := _next_level(trials, wanted)) is not None:
        roles = small.closest(given.mixing, level)
        found = math.nan
        if roles.meet(given.mixing) or not level:
            found = _clustering(small.people, roles, given, rng, threads)
        trials.append(Trial(level, roles, found))
        if miss(trials[-1]) <= _AIMED * wanted:
            break
    best = min(trials, key=miss)
    if miss(best) > _ACCEPTED * wanted:
        reached = [trial.clustering for trial in trials if miss(trial) < math.inf]
        advice = "larger communities or lower degrees" if wanted < min(reached) else "less mixing"
        raise SubconfError(
            f"with these degrees, communities and mixing, the clustering can be from "
            f"{min(reached):.3g} to {max(reached):.3g}, and {wanted:g} was not reached; "
            f"try {advice}"
        )
    if small is search:
        return best
    return best._replace(roles=search.closest(given.mixing, best.level, best.roles.aim))


def _next_level(trials: list[Trial], wanted: float) -> float | None:
    """Guess, and if that fails, search between a level that gives too little and one too much."""
    levels = {trial.level: trial.clustering for trial in trials}
    if len(trials) == _MOST_TRIALS:
        return None
    if not levels:
        return min(max((wanted - _TYPICAL_LEAST) / _TYPICAL_SLOPE, 0), 1)
    above = [level for level, found in levels.items() if not found < wanted]
    if len(above) in (0, len(levels)) and len(levels) < _GUESSES:
        guess = trials[-1].level + (wanted - trials[-1].clustering) / _TYPICAL_SLOPE
        if 0 < guess < 1:
            return guess
    if not above or min(above) == min(levels):
        # If no level is found on the other side, those that were tried show the range.
        ends = (0, 1, 1.5, MOST_LEVEL) if above else (1, 1.5, MOST_LEVEL, 0)
        return next((level for level in ends if level not in levels), None)
    high = min(above)
    low = max(level for level in levels if level < high)
    if high - low < 1e-3:
        return None
    share = (wanted - levels[low]) / (levels[high] - levels[low])
    return low + (high - low) * (0.5 if math.isnan(share) else min(max(share, 0.05), 0.95))


def _clustering(
    people: Population, roles: Roles, given: Parameters, rng: np.random.Generator, threads: int
) -> float:
    """Estimate the mean clustering of the whole model from samples of these communities.

    The triangles that have an edge between communities thin out in proportion as the network grows.
    """
    n = len(people.degrees)
    model = tested_model(Microcanonical, people, roles, given, rng)
    community, found = people.communities(), []
    for sample in model.samples(min(max(_TRIAL_VERTICES // n, 1), _MOST_SAMPLES), rng, threads):
        graph = plain(sample.project(threads=threads))
        triangles = vertex_triangles(graph, threads=threads)
        if n < given.n_vertices:
            ends = community.take(graph.edges)
            inside = Graph._trusted(
                graph.edges.compress(ends[:, 0] == ends[:, 1], axis=0), n, False
            )
            local = vertex_triangles(inside, threads=threads)
            triangles = local + (triangles - local) * n / given.n_vertices
        found.append((triangles * clustering_weights(graph.degrees())).mean())
    return float(np.mean(found))
