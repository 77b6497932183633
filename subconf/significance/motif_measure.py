"""The motifs of a comparison, as what is measured in each sample."""

from __future__ import annotations

from dataclasses import dataclass

from subconf.motifs.codes import Codebook
from subconf.motifs.colours import LOOP, NO_LOOP, Network, loop_labels
from subconf.motifs.given_atoms import GivenAtoms
from subconf.motifs.intensity import intensities
from subconf.motifs.keyed_motifs import KeyedMotifs
from subconf.motifs.motif_list import Motifs
from subconf.significance.columns import Measured
from subconf.structure.graph import Graph


@dataclass(frozen=True)
class MotifMeasure:
    """The motifs' counts, or their intensities.

    If `by_own_loops`, each network's vertices are labelled by its own loops.
    """

    motifs: Motifs
    intensity: bool = False
    by_own_loops: bool = False

    def __call__(self, network: Network, threads: int) -> Measured:
        motifs = self.motifs
        if self.by_own_loops and isinstance(network, Graph):
            motifs = labelled_by_loops(motifs, network)
        keys, values = motifs.keyed_totals(network, threads)
        if self.intensity and isinstance(network, Graph):
            values = intensities(network, motifs.listing(keys), values, threads)
        return Measured(values, keys if motifs.only_occurring else None)


def labelled_by_loops(motifs: Motifs, graph: Graph) -> Motifs:
    """The same motifs under this graph's loops. Their keys do not depend on which labels occur."""
    labels, directed, induced = loop_labels(graph), motifs.directed, motifs.induced
    if motifs.size is None:
        return GivenAtoms(motifs.numberings, directed, induced, None, labels, motifs.layer_values)
    book = Codebook(motifs.size, directed, [LOOP, NO_LOOP], list(motifs.layer_values))
    return KeyedMotifs(book, induced, labels)
