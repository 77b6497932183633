"""Compare a generated network with the real one, and name what misses its aim."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from types import NoneType
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from subconf._core.progress import shows_progress
from subconf._core.runtime import Seed, generator
from subconf.errors import SubconfError
from subconf.io import archive
from subconf.io.streams import PathLike
from subconf.measures.hypergraphs import is_hyperedge
from subconf.measures.survey import (
    FIGURES,
    SIZES,
    Curve,
    Survey,
    figure_table,
    outbreak_note,
    shown,
    survey,
    thinning_variance,
    title,
)
from subconf.motifs.tables import Table
from subconf.structure.configuration import Configuration
from subconf.structure.convert import GraphLike, as_topology
from subconf.structure.graph import Graph
from subconf.structure.pairs import edge_keys

if TYPE_CHECKING:
    from matplotlib.figure import Figure

__all__ = ["Resemblance", "resemblance"]

# The aims: how far a figure may lie from the real one, as a share of that or as a difference.
_RELATIVE = {
    "triangle": 0.15,
    "clustering": 0.15,
    "outbreak": 0.2,
    "mean distance": 0.25,
    "mean core": 0.15,
    "largest core": 0.25,
}
_ABSOLUTE = {"largest component": 0.03, "assortativity": 0.05, "modularity": 0.1}
_MOTIF_FACTOR, _MOST_COPIED, _MOST_SHARED = 1.5, 0.5, 0.6
# A larger network may exceed the real one in these, and a smaller one may fall short of it.
_GROW_WITH_SIZE = ("mean distance", "modularity")
# Differences up to these are chance: in copies of a motif at the real size, and in other figures.
_FEW_COPIES, _NEGLIGIBLE = 5, {"clustering": 0.005, "largest core": 1}
_STANDARD_ERRORS = 3  # An estimate must lie so far from the edge of its aim to be judged.
_COMPARED_EDGES = 500_000  # In a larger network, an even selection shows the share that is copied.


class Descent(NamedTuple):
    """How a sample derives from the real network, as the report states it."""

    originals: NDArray[Any] | None = None
    kept_whole: float = 0
    shared: float | None = None
    copied: float | None = None  # It serves only if the real network is not at hand.


@dataclass(frozen=True, repr=False)
class Resemblance:
    """A comparison of a generated network with the real one.

    `resemblance` makes it, and it is the `report` of a `LookAlike`. Printing it names the figures
    that miss their aims, and then gives a table of all.

    Attributes
    ----------
    real, model : mapping from str to float
        The figures of the real and the generated network: "vertices", "edges", "components",
        "largest component" and "outbreak" (both as shares of the vertices), "mean distance",
        "modularity", "assortativity", "mean core", "largest core", and "clustering", which is the
        mean local coefficient. The other keys are names of motifs, and have the induced copies per
        vertex. Layers are merged, and only directed motifs heed directions. A hypergraph has those
        of its projection, and also "hyperedges", "nested" and motifs such as "0-1-2,0-1".
    copied : float or None
        The share of the generated edges that the real network has too, if that is known.
    kept_whole : float
        The share of the edges that the model leaves where they are in the real structure.
    probability : float or None
        The chance with which an outbreak crosses an edge.
    curves : mapping
        For "real" and "generated", the distributions that `plot` draws.
    notes : list of str
        What was estimated, or was left out.
    shared : float or None
        The share of the edges that two samples of the model have in common, if that is known.
        Directions and layers are ignored.
    errors : mapping
        For "real" and "generated", the standard errors of the clustering and the motifs, where
        those were estimated.

    Examples
    --------
    >>> import networkx as nx, subconf as sc
    >>> report = sc.look_alike(nx.les_miserables_graph(), rng=1).report
    >>> round(report.real["clustering"], 2)
    0.57
    """

    real: Mapping[str, float]
    model: Mapping[str, float]
    copied: float | None
    kept_whole: float
    probability: float | None = None
    curves: Mapping[str, Mapping[str, Curve]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    shared: float | None = None
    errors: Mapping[str, Mapping[str, float]] = field(default_factory=dict)

    @property
    def misses(self) -> dict[str, str]:
        """For each figure that misses its aim, a phrase that says by how much."""
        found = {}
        for name in self.real:
            if name in self.model and (aim := self._surely_missed_aim(name)):
                real, model = shown(name, self.real[name]), shown(name, self.model[name])
                found[name] = f"{title(name)} is {model}, against {real} (aim: within {aim})"
        if self.copied is not None and self.copied > _MOST_COPIED:
            found["copied"] = f"{self.copied:.0%} of the edges are real ones (aim: at most half)"
        if self.shared is not None and self.shared > _MOST_SHARED:
            found["shared"] = f"{self._sharing} (aim: at most {_MOST_SHARED:.0%})"
        return found

    @property
    def undecided(self) -> list[str]:
        """The figures whose estimates are too rough to tell whether they meet their aims."""
        return [
            name
            for name in self.real
            if name in self.model
            and not self._surely_missed_aim(name)
            and any(self._missed_aim(name, *pair) for pair in self._extremes(name))
        ]

    def _extremes(self, name: str) -> list[tuple[float, float]]:
        """The real and the generated figure, at each end of the likely range of their gap."""
        real, model = (self.errors.get(key, {}).get(name, 0) for key in ("real", "generated"))
        both = math.hypot(real, model) or 1
        real, model = (_STANDARD_ERRORS * error * (error / both) for error in (real, model))
        return [
            (self.real[name] - sign * real, self.model[name] + sign * model) for sign in (-1, 1)
        ]

    def _surely_missed_aim(self, name: str) -> str | None:
        """The aim that a figure misses on the same side at both extremes, if any."""
        low, high = self._extremes(name)
        if (low[0] < low[1]) != (high[0] < high[1]):
            return None
        return self._missed_aim(name, *low) and self._missed_aim(name, *high)

    def _missed_aim(self, name: str, real: float, model: float) -> str | None:
        n, gap = self.real.get("vertices", math.inf), abs(model - real)
        growth = self.model.get("vertices", 1) / self.real.get("vertices", 1) if n else 1
        if name in _GROW_WITH_SIZE and not 0.8 < growth < 1.25 and (model > real) == (growth > 1):
            return None
        if gap <= (_NEGLIGIBLE.get(name, 0) if name in FIGURES else _FEW_COPIES / n):
            return None
        if name in _ABSOLUTE:
            aim = _ABSOLUTE[name]
            words = f"{100 * aim:g} points" if name == "largest component" else f"{aim:g}"
            return words if gap > aim else None
        if name in _RELATIVE:
            return f"{_RELATIVE[name]:.0%} of it" if gap > _RELATIVE[name] * real else None
        is_far = name not in SIZES and max(real, model) > _MOTIF_FACTOR * min(real, model)
        return f"a factor of {_MOTIF_FACTOR}" if is_far else None

    @property
    def copying(self) -> str:
        """A sentence that states `copied` and `kept_whole`, or nothing if they are not known."""
        if self.copied is None:
            return ""
        whole = f"; {self.kept_whole:.0%} were only moved to other vertices, and not rewired"
        real = f"{self.copied:.0%} of the edges join replicas of vertices that are really joined"
        return real + whole * (self.kept_whole > 0)

    @property
    def _sharing(self) -> str:
        if self.shared is None:
            return ""
        share = f"{self.shared:.0%}" if self.shared >= 0.01 else "under 1%"
        return f"two samples share {share} of their edges"

    def plot(self, path: PathLike | None = None) -> Figure:
        """Draw both networks' degrees, clustering by degree, distances and community sizes.

        Parameters
        ----------
        path : str or path, optional
            Save the figure there, in the format of the suffix. Otherwise pyplot shows it.

        Returns
        -------
        matplotlib.figure.Figure
            The figure, with four axes.

        Examples
        --------
        >>> import networkx as nx, subconf as sc
        >>> report = sc.resemblance(nx.karate_club_graph(), nx.gnm_random_graph(34, 78), rng=1)
        >>> report.plot("report.png")  # doctest: +SKIP
        """
        from subconf.measures.figure import draw

        if not self.curves:
            raise SubconfError("this report has no distributions to draw")
        return draw(self.curves, path)

    def _real_survey(self) -> Survey:
        """What is known of the real network, to compare with another sample."""
        curves, errors = dict(self.curves.get("real", {})), dict(self.errors.get("real", {}))
        return Survey(dict(self.real), curves, self.probability, [], errors)

    def _table(self) -> Table:
        notes = [*outbreak_note(self.probability), self.copying, self._sharing, *self.notes]
        return figure_table({"real": self.real, "generated": self.model}, notes)

    def _verdict(self) -> list[str]:
        some = " that could be compared" * (self.real.keys() != self.model.keys())
        lines = [f"missed: {miss}" for miss in self.misses.values()]
        if names := ", ".join(map(title, self.undecided)):
            lines.append(f"undecided, as the estimates are too rough: {names}")
        return lines or [f"every aim{some} is met"]

    def __repr__(self) -> str:
        return "\n".join([*self._verdict(), self._table().text()])


@shows_progress("Measuring")
def resemblance(
    real: GraphLike | Configuration,
    generated: GraphLike | Configuration,
    rng: Seed = None,
    threads: int | None = None,
    *,
    originals: NDArray[np.integer] | None = None,
    kept_whole: float = 0,
) -> Resemblance:
    """Compare a generated network, from any source and of any size, with the real one.

    Parameters
    ----------
    real, generated : graph or Configuration
        The two networks, as a `Graph` or anything that `as_graph` takes. A configuration stands for
        its projection. If both are configurations of hyperedges, their nesting and their own motifs
        of three vertices are compared too.
    rng : int, numpy.random.Generator or None, optional
        The source of randomness for outbreaks, communities and estimates.
    threads : int, optional
        The number of threads that count motifs; by default all usable cores.
    originals : ndarray of int, optional
        For each generated vertex, the number of the real one that it stands for. With it, the
        report says how many edges are copied.
    kept_whole : float, default 0
        The share of the edges that the model did not rewire, which the report only repeats.

    Returns
    -------
    Resemblance
        The figures of both networks, and those that miss their aims.

    Examples
    --------
    >>> import networkx as nx, subconf as sc
    >>> random = nx.gnm_random_graph(77, 254, seed=1)
    >>> report = sc.resemblance(nx.les_miserables_graph(), random, rng=1)
    >>> "clustering" in report.misses
    True
    """
    if not (_is_hypergraph(real) and _is_hypergraph(generated)):
        real, generated = _graph(real), _graph(generated)
    copied = None
    if originals is not None:
        copied = _copied_share(_graph(real), _graph(generated), np.asarray(originals))
    rng = generator(rng)
    measured = survey(real, rng, threads, judged=True)
    return compared(measured, generated, rng, threads, copied, kept_whole)


def _is_hypergraph(network: GraphLike | Configuration) -> bool:
    return isinstance(network, Configuration) and all(map(is_hyperedge, network.atoms))


def _graph(network: GraphLike | Configuration) -> Graph:
    return network.project() if isinstance(network, Configuration) else as_topology(network)


def compared(
    real: Survey,
    generated: Graph | Configuration,
    rng: Seed,
    threads: int | None,
    copied: float | None = None,
    kept_whole: float = 0,
) -> Resemblance:
    """Measure a generated network, and set it beside a real one that was measured before."""
    found = survey(generated, rng, threads, real.probability, judged=True)
    curves = {"real": real.curves, "generated": found.curves}
    notes = list(dict.fromkeys(real.notes + found.notes))
    errors = {"real": real.errors, "generated": found.errors}
    figures = real.figures, found.figures, copied, float(kept_whole), found.probability
    return Resemblance(*figures, curves, notes, errors=errors)


def report_on(
    sample: Graph | Configuration,
    real: Graph | Configuration | Survey,
    descent: Descent,
    rng: Seed,
    threads: int | None,
) -> Resemblance:
    """Compare a model's sample with the real network, or with what a saved model knows of that."""
    originals, kept_whole, shared, copied = descent
    if isinstance(real, Survey):
        found = compared(real, sample, rng, threads, copied, kept_whole)
    else:
        found = resemblance(real, sample, rng, threads, originals=originals, kept_whole=kept_whole)
    return replace(found, shared=shared)


def _copied_share(real: Graph, generated: Graph, originals: NDArray[Any]) -> float:
    """The share of the edges that are real once each vertex is taken for its original."""
    fits = originals.shape == (generated.n_vertices,) and originals.dtype.kind in "iu"
    if not fits or ((originals < 0) | (originals >= real.n_vertices)).any():
        raise SubconfError("originals must give the number of a real vertex for each generated one")
    if not generated.n_edges or not real.n_edges:
        return 0.0
    edges = originals[generated.edges[:: 1 + generated.n_edges // _COMPARED_EDGES]]
    known, keys = (
        np.sort(edge_keys(own.astype(np.int32, copy=False), real.directed))
        for own in (real.edges, edges)
    )
    return float((known.take(known.searchsorted(keys), mode="clip") == keys).mean())


def saved_report(record: Any) -> Resemblance:
    """Check and return the report that a saved look-alike holds as a JSON object."""
    real, model = archive.field(record, "real", dict), archive.field(record, "model", dict)
    copied, probability, shared = shares = [
        archive.field(record, key, float, int, NoneType)
        for key in ("copied", "probability", "shared")
    ]
    kept_whole = archive.field(record, "kept_whole", float, int)
    curves, notes = archive.field(record, "curves", dict), archive.field(record, "notes", list)
    archive.require(
        _are_numbers([*real.values(), *model.values()])
        and bool(real) == bool(model)
        and all(0 <= share <= 1 for share in (*shares, kept_whole) if share is not None)
        and all(isinstance(text, str) and text.isprintable() for text in (*real, *model, *notes))
        and curves.keys() <= {"real", "generated"}
        and all(
            isinstance(own, dict) and all(map(_is_curve, own.values())) for own in curves.values()
        ),
        "'report'",
    )
    errors = _saved_errors(record, {"real": real, "generated": model})
    return Resemblance(real, model, copied, kept_whole, probability, curves, notes, shared, errors)


def _saved_errors(
    record: Any, figures: Mapping[str, Mapping[str, float]]
) -> dict[str, dict[str, float]]:
    """The errors of a saved report. Those of an older one, which has none, are guessed."""
    if "errors" not in record:
        return {
            key: {name: math.sqrt(x) for name in own if (x := thinning_variance(own, name)) > 0}
            for key, own in figures.items()
        }
    errors = archive.field(record, "errors", dict)
    archive.require(
        errors.keys() <= figures.keys()
        and all(isinstance(own, dict) and _are_numbers([*own.values()]) for own in errors.values()),
        "'report'",
    )
    return errors


def _are_numbers(values: Any) -> bool:
    return isinstance(values, list) and all(
        type(value) in (float, int) and -1.001 <= value < 1e300 for value in values
    )


def _is_curve(curve: Any) -> bool:
    is_pair = isinstance(curve, list) and len(curve) == 2
    return is_pair and all(map(_are_numbers, curve)) and len(curve[0]) == len(curve[1])
