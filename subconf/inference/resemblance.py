"""How close a model's samples come to a real network, and how much of it they copy."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from subconf.inference.covers import edge_keys
from subconf.motifs.counts import count_motifs
from subconf.motifs.tables import Table, amount
from subconf.structure.graph import Graph, simplify

__all__ = ["Resemblance"]

MOST_COPIED = 0.49
_CLOSE, _NEAR = math.log(1.1), math.log(1.4)  # For triangles and clustering, and for other motifs.


class Profile(NamedTuple):
    """What is measured of a graph, or on average of several."""

    figures: dict[str, float]
    triangles: NDArray[np.float64]  # At each vertex.
    copied: float


@dataclass(frozen=True, repr=False)
class Resemblance:
    """A look-alike's samples beside the real network, at its own size.

    Attributes
    ----------
    real, model : mapping
        The mean local "clustering", and each induced motif's count per vertex. Directions are
        left out, except in the triads of a directed graph.
    copied : float
        The share of a sample's edges that the real network has too.
    kept_whole : float
        The share of edges in small communities that are atoms. A sample has the shape of each,
        on vertices drawn from its pools.
    """

    real: Mapping[str, float]
    model: Mapping[str, float]
    copied: float
    kept_whole: float

    @property
    def copying(self) -> str:
        """`copied` and `kept_whole` in a sentence."""
        return (
            f"at its own size, a sample shares {self.copied:.0%} of its edges with the real "
            f"network; {self.kept_whole:.0%} lie in communities that keep their shape"
        )

    def __repr__(self) -> str:
        rows = [
            [name, amount(real), amount(found), f"{found / real:.2f}" if real else ""]
            for name, real in self.real.items()
            if (found := self.model[name]) or real
        ]
        header = ["per vertex", "real", "model", "ratio"]
        return Table(header, rows, [None] * len(rows), [self.copying]).text()


def undirected(graph: Graph) -> Graph:
    """The graph without its directions."""
    if not graph.directed:
        return graph
    return Graph.trusted(simplify(graph.edges, None, False).edges, graph.n_vertices, False)


def clustering_weights(degrees: NDArray[np.int64]) -> NDArray[np.float64]:
    """What a triangle at each vertex adds to that vertex's clustering."""
    return 2 / np.maximum(degrees * (degrees - 1.0), 2)


def profile(graphs: Iterable[Graph], real: Graph, threads: int | None) -> Profile:
    """The mean profile of graphs without layers, on the vertices of `real`."""
    original, n, found = edge_keys(real.edges, real.directed), max(real.n_vertices, 1), []
    for graph in graphs:
        plain = undirected(graph)
        at_vertices = count_motifs(plain, 3, per_vertex=True, threads=threads)["triangle"]
        triangles = np.ravel(at_vertices).astype(float)
        counts = {"clustering": triangles @ clustering_weights(plain.degrees())}
        counts["triangle"] = triangles.sum() / 3
        counts |= count_motifs(plain, 4, threads=threads).to_dict()
        if graph.directed:
            counts |= count_motifs(graph, 3, threads=threads).to_dict()
        copied = np.isin(edge_keys(graph.edges, graph.directed), original, assume_unique=True)
        found.append(Profile(counts, triangles, copied.sum() / max(len(copied), 1)))
    return Profile(
        {name: float(np.mean([p.figures[name] / n for p in found])) for name in found[0].figures},
        np.mean([p.triangles for p in found], axis=0),
        float(np.mean([p.copied for p in found])),
    )


def distance(model: Profile, real: Profile) -> float:
    """0 if every figure is within its tolerance and little is copied; triangles weigh most."""
    total, noise = 40 * max(0, model.copied - MOST_COPIED), 10 / max(len(real.triangles), 10)
    for name, figure in real.figures.items():
        floor = min(noise, 0.01) if name == "clustering" else noise + 0.002
        gap = abs(math.log((model.figures[name] + floor) / (figure + floor)))
        chief = name in ("clustering", "triangle")
        total += 3 * max(0, gap - _CLOSE) if chief else 0.5 * math.log1p(max(0, gap - _NEAR))
    return total
