"""Random networks that resemble a given one."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from subconf._core.runtime import Seed, generator, thread_count
from subconf.ensembles.microcanonical import Microcanonical
from subconf.inference.covers import Rows, in_layer, layers_of
from subconf.inference.planting import joined, planned_pairs
from subconf.inference.pooling import Pooled, pooled_constraints
from subconf.inference.recipes import LOW_DEGREE, Original, Recipe
from subconf.inference.resemblance import MOST_COPIED, Profile, Resemblance, distance, profile
from subconf.structure.configuration import as_configuration
from subconf.structure.convert import GraphLike, as_graph
from subconf.structure.graph import Graph, tally

__all__ = ["LookAlike", "look_alike"]

# From the plainest. Each is tried until one is close enough.
_RECIPES = (
    Recipe(0, by_degree=True, cliques=False),
    Recipe(1, by_degree=True, cliques=False),
    Recipe(1, by_degree=True),
    Recipe(1, by_degree=False, groups=10),
    Recipe(0.3, by_degree=True, groups=10, cliques=False),
    Recipe(0, by_degree=False, groups=5),
    Recipe(1, by_degree=True, groups=3, by_links=True),
    Recipe(3, by_degree=True, cliques=False, loose=False),
)
_GOOD_ENOUGH = 0.12
_SMALL_GRAPH = 80_000  # With fewer edges, there is time for many atoms and for varied recipes.
_MEASURED_EDGES = 10_000  # A smaller graph is measured on several samples.


class LookAlike(Microcanonical):
    """A model fitted to a real network. `report` is its `Resemblance` to that network."""

    report: Resemblance

    def scaled(self, factor: int) -> Self:
        model = super().scaled(factor)
        model.report = self.report
        return model


def look_alike(graph: GraphLike, rng: Seed = None, threads: int | None = None) -> LookAlike:
    """A model of networks with this one's degrees and about its motif counts, at any scale.

    Each vertex keeps its degree: in and out if directed, and in each layer. The atoms are edges,
    cliques and small communities that share no edge, and their stubs are pooled by community and
    degree. Several such models are sampled, and the closest that copies at most half of the edges
    is kept.

    Examples
    --------
    >>> import networkx as nx
    >>> model = look_alike(nx.les_miserables_graph(), rng=1)
    >>> model.scaled(10).sample(rng=1).project()
    <Graph: 770 vertices, 2,540 edges, undirected>
    """
    graph, rng, threads = as_graph(graph), generator(rng), thread_count(threads)
    trials = [(layer, _Fitter(plain, rng, threads).best()) for layer, plain in layers_of(graph)]
    if graph.layers is None and trials:
        best = trials[0][1]
        model, measured, real = best.model, best.profile, best.real
    else:
        parts = [
            Pooled(atom, rows, part.classes)
            for layer, trial in trials
            for part in trial.parts
            for atom, rows in in_layer([part[:2]], layer)
        ]
        model = _model(graph, parts)
        merged = as_configuration(graph).project(layers=False)
        measured, real = _measure(model, merged, rng, threads), profile([merged], merged, threads)
    kept = sum(trial.kept_whole * len(trial.edges) for _, trial in trials)
    model.report = Resemblance(
        real.figures, measured.figures, measured.copied, kept / max(graph.n_edges, 1)
    )
    return model


class _Trial(NamedTuple):
    distance: float
    recipe: Recipe
    edges: Rows
    pinned: NDArray[np.bool_]
    parts: list[Pooled]
    spare: NDArray[np.bool_]
    model: LookAlike
    profile: Profile
    real: Profile

    @property
    def kept_whole(self) -> float:
        return sum(len(part.atom.edges) for part in self.parts if part.whole) / len(self.edges)


class _Fitter:
    """Tries models of a graph without layers."""

    def __init__(self, graph: Graph, rng: np.random.Generator, threads: int) -> None:
        self._graph, self._rng, self._threads = graph, rng, threads
        self._original, self._real = Original(graph, rng), profile([graph], graph, threads)
        self._fresh: _Trial | None = None  # The closest of those that copy little.
        self._thrifty: _Trial | None = None  # The closest, if copying counts too.

    def best(self) -> _Trial:
        edges, best = self._graph.edges, None
        for recipe in _RECIPES:
            if recipe.by_links and len(edges) > _SMALL_GRAPH:
                continue
            best = _closer(best, self._try(recipe, edges, np.zeros(len(edges), bool)))
            if best.distance < _GOOD_ENOUGH / 2:
                break
        assert best is not None
        for mend in [self._vary] * min(_SMALL_GRAPH // len(edges), len(edges) // 20, 10) + [
            self._widen
        ] * 3:
            best = self._mended(best, mend)
        # Pins add to the copying, so a model that copies less may be the better one to start from.
        for trial in [best] + [self._thrifty] * (self._thrifty is not best):
            assert trial is not None
            for mend in [self._pin] * 2 + [self._plant] * 4:
                trial = self._mended(trial, mend)
            if (best := _closer(best, trial)).distance < 2 * _GOOD_ENOUGH:
                break
        return best if best.profile.copied < 0.497 or self._fresh is None else self._fresh

    def _mended(self, trial: _Trial, mend: Callable[[_Trial], _Trial]) -> _Trial:
        return _closer(trial, mend(trial)) if trial.distance > _GOOD_ENOUGH else trial

    def _vary(self, trial: _Trial) -> _Trial:
        """Change a recipe at random, with finer communities if there is room to copy more."""
        old, rng, copied = trial.recipe, self._rng, trial.profile.copied
        factor = (0.45 / max(copied, 0.2)) ** 2 * rng.uniform(0.6, 1.2)
        recipe = old._replace(resolution=factor * (old.resolution or 0.3))
        others = (
            recipe,
            recipe._replace(by_degree=not old.by_degree),
            recipe._replace(cliques=not old.cliques),
            recipe._replace(loose=not old.loose),
            old._replace(groups=(old.groups or 10) * rng.uniform(0.2, 0.8)),
            recipe._replace(groups=(old.groups or 10) * rng.uniform(0.3, 2)),
        )
        return self._try(others[rng.integers(len(others))], trial.edges, trial.pinned)

    def _widen(self, trial: _Trial) -> _Trial:
        """Pool within larger communities, if too much is copied."""
        if trial.profile.copied <= MOST_COPIED or not trial.recipe.resolution:
            return trial
        resolution = trial.recipe.resolution * self._rng.uniform(0.6, 0.9)
        return self._try(trial.recipe._replace(resolution=resolution), trial.edges, trial.pinned)

    def _try(self, recipe: Recipe, edges: Rows, pinned: NDArray[np.bool_]) -> _Trial:
        parts, spare = self._original.cut(recipe, edges, pinned)
        model = _model(self._graph, parts)
        found = _measure(model, self._graph, self._rng, self._threads)
        far = distance(found, self._real)
        trial = _Trial(far, recipe, edges, pinned, parts, spare, model, found, self._real)
        if found.copied <= MOST_COPIED:
            self._fresh = _closer(self._fresh, trial)
        self._thrifty = min(
            self._thrifty or trial, trial, key=lambda t: t.distance + 6 * t.profile.copied
        )
        return trial

    def _shortfall(self, trial: _Trial, figure: str) -> float:
        """What the samples lack of a figure, summed over the vertices, or 0 if it is little."""
        real, found = self._real.figures[figure], trial.profile.figures[figure]
        return (0.95 * real - found) * self._graph.n_vertices if found < 0.89 * real else 0

    def _pin(self, trial: _Trial) -> _Trial:
        """Keep in place the triangles of the vertices that lose most clustering for their size."""
        original, wanted = self._original, self._shortfall(trial, "clustering")
        lost = (self._real.triangles - trial.profile.triangles) * original.weights
        short = np.flatnonzero((lost > 0) & (original.degrees <= LOW_DEGREE))
        cost = original.degrees + self._real.triangles / 2
        short = short[np.argsort(-lost[short] / cost[short], kind="stable")]
        count = np.searchsorted(np.cumsum(lost[short]), wanted)
        room = (MOST_COPIED - trial.profile.copied) / max(1 - trial.profile.copied, 0.1)
        while count and room > 0:
            pinned = trial.pinned | original.around(short[:count])
            if (pinned & ~trial.pinned).mean() <= room * (1 - trial.pinned.mean()):
                return self._try(trial.recipe, trial.edges, pinned)
            count = count * 3 // 4
        return trial

    def _plant(self, trial: _Trial) -> _Trial:
        """Turn single edges into cliques among the vertices that lose most triangles."""
        if self._graph.directed or not trial.recipe.cliques:
            return trial
        total = self._shortfall(trial, "triangle")
        if total <= 0:
            return trial
        # A clique of this order has as many 4-cliques for each triangle as are missing, or usual.
        usual = self._real.figures["clique-4"] / self._real.figures["triangle"]
        order = 3 + round(4 * max(self._shortfall(trial, "clique-4") / total, usual))
        pairs = planned_pairs(
            1.25 * self._real.triangles - trial.profile.triangles,  # Some make up for others.
            tally(trial.edges[trial.spare].ravel(), self._graph.n_vertices),
            self._original.communities(trial.recipe.resolution),
            order,
            1.5 * total,  # The edges given up lose some.
        )
        if not len(pairs):
            return trial
        return self._try(
            trial.recipe, joined(trial.edges, trial.spare, pairs, self._rng), trial.pinned
        )


def _closer(best: _Trial | None, other: _Trial) -> _Trial:
    """The closer one, where keeping communities whole counts a little against a model."""
    return min(best or other, other, key=lambda trial: trial.distance + 0.1 * trial.kept_whole)


def _model(graph: Graph, parts: list[Pooled]) -> LookAlike:
    if not parts:
        return LookAlike.from_configuration(graph, disjoint=True)
    constraints, start = pooled_constraints(graph, parts)
    model = LookAlike(
        constraints=constraints,
        disjoint="dyads" if graph.directed and graph.layers is None else True,
    )
    model.start = start
    return model


def _measure(model: LookAlike, real: Graph, rng: np.random.Generator, threads: int) -> Profile:
    count = min(4, 1 + _MEASURED_EDGES // (real.n_edges + 1))
    samples = (s.project(layers=False, threads=threads) for s in model.samples(count, rng, threads))
    return profile(samples, real, threads)
