"""Small hypergraphs as atoms, so that they can be named, counted and drawn as other motifs are."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import combinations, permutations
from typing import Any, TypeAlias

from subconf._core.caching import cached_property
from subconf.errors import SubconfError
from subconf.structure.atom import Atom, Label
from subconf.structure.spelling import parse_labels, spell_labels
from subconf.structure.symmetry import Symmetry

Hyperedges: TypeAlias = tuple[tuple[int, ...], ...]

MAX_POSITIONS = 4
_NAME = re.compile(r"\s*[0-9]{1,9}(?:\s*[-,]\s*[0-9]{1,9})*\s*")


class HypergraphMotif(Atom):
    """A hypergraph on three or four positions, with a hyperedge of more than two of them.

    `hyperedges` has each as a sorted tuple, the largest first, and `edges` has the pairs that lie
    in some hyperedge. Symmetries and equality respect the hyperedges. The name lists them, as in
    ``"0-1-2,2-3"``.
    """

    def __init__(self, hyperedges: Iterable[Iterable[int]], labels: Iterable[Any] | None = None):
        rows = [tuple(sorted(hyperedge)) for hyperedge in hyperedges]
        self.hyperedges: Hyperedges = tuple(sorted(rows, key=lambda row: (-len(row), row)))
        if len(set(rows)) < len(rows) or any(len(set(row)) < max(len(row), 2) for row in rows):
            raise SubconfError(
                "the hyperedges of a motif must differ, and each must have two or more positions, "
                "none of them twice"
            )
        pairs = {pair for row in rows for pair in combinations(row, 2)}
        super().__init__(sorted(pairs), vertex_labels=labels)
        if self.order > MAX_POSITIONS:
            raise SubconfError(
                f"a hypergraph's motif has at most {MAX_POSITIONS} positions, not {self.order}"
            )

    def labelled(self, vertex_labels: Iterable[Any] | None) -> Atom:
        return HypergraphMotif(self.hyperedges, vertex_labels)

    @cached_property
    def _default_name(self) -> str:
        words = ("-".join(map(str, row)) for row in self.hyperedges)
        return ",".join(words) + spell_labels(self._labels)

    @cached_property
    def _symmetry(self) -> Symmetry:
        positions = range(self.order)
        labels = [repr(label) for label in self._labels or ()]

        def form(order: tuple[int, ...]) -> tuple[Any, ...]:
            rows = sorted(tuple(sorted(map(order.index, row))) for row in self.hyperedges)
            return "hypergraph", tuple(rows), tuple(labels[i] for i in order if labels)

        forms = {order: form(order) for order in permutations(positions)}
        canonical = min(forms, key=forms.__getitem__)
        same = [order for order in forms if forms[order] == forms[tuple(positions)]]
        swaps = [order for order in same if sum(order[i] != i for i in positions) <= 2]
        orbits, equivalent = (
            tuple(sorted({tuple(sorted({order[i] for order in orders})) for i in positions}))
            for orders in (same, swaps)
        )
        return Symmetry(forms[canonical], canonical, orbits, len(same), equivalent)


def hyperedges_of(atom: Atom) -> Hyperedges:
    """The hyperedges of a motif. Those of an ordinary atom are its edges, without loops."""
    if isinstance(atom, HypergraphMotif):
        return atom.hyperedges
    return tuple(edge[:2] for edge in atom._links)


def read_hypergraph_motif(name: str) -> HypergraphMotif | None:
    """The motif that a name spells out, or None if it lists no hyperedge of three positions."""
    if not (listed := _NAME.match(name)):
        return None
    rows = [tuple(map(int, re.findall("[0-9]+", word))) for word in listed[0].split(",")]
    if max(map(len, rows)) < 3:
        return None
    labels: tuple[Label, ...] | None = parse_labels(name, listed.end())
    return HypergraphMotif(rows, labels)
