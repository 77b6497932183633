"""What a comparison tests: the observed network, and the motifs or the statistic to measure."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from subconf._core.runtime import thread_count
from subconf.errors import SubconfError
from subconf.motifs.colours import Network, loop_labels
from subconf.motifs.intensity import checked_for_intensity, intensity_seconds
from subconf.motifs.jobs import require_time
from subconf.motifs.method_choice import Motifs, asked_for, chosen_motifs
from subconf.significance.columns import Measured, require_room
from subconf.significance.cost import STUB_SECONDS, counting_seconds, drawing_seconds
from subconf.significance.motif_measure import MotifMeasure, labelled_by_loops
from subconf.significance.observed import distinct_hyperedges, graph_of, with_sides
from subconf.significance.statistic import Statistic
from subconf.structure.catalogue import AtomLike
from subconf.structure.configuration import Configuration
from subconf.structure.convert import GraphLike, as_graph
from subconf.structure.graph import Graph


@dataclass
class Subject:
    """The observed network, and what is to be measured in it and in each sample.

    Attributes
    ----------
    network : Graph or Configuration
        The graph or hypergraph that is measured.
    graph : Graph
        What the null is built from: that graph, or the hypergraph's projection.
    motifs : Motifs or None
        The motifs, unless `function` is measured.
    intensity : bool
        Whether the motifs' intensities are measured, in place of their counts.
    by_loops : bool
        Whether the motifs' labels tell which vertices have a loop.
    seconds : float
        The estimated time of one measurement.
    """

    network: Network
    graph: Graph
    motifs: Motifs | None
    function: Any = None
    intensity: bool = False
    by_loops: bool = False
    seconds: float = 0.0

    @property
    def hypergraph(self) -> bool:
        return isinstance(self.network, Configuration)

    @property
    def sees_weights(self) -> bool:
        return (self.motifs is None or self.intensity) and self.graph.weights is not None

    @property
    def sees_loops(self) -> bool:
        """Whether a measurement reads the loops of the sample."""
        return self.motifs is None or self.motifs.looped

    @property
    def sees_vertices(self) -> bool:
        """Whether a measurement may change if a sample's vertices are put in another order."""
        return self.motifs is None or self.sees_loops or self.motifs.labels is not None

    @property
    def layered(self) -> bool:
        """Whether any motif has layers."""
        return self.motifs is not None and self.motifs.layered

    @property
    def merges_layers(self) -> bool:
        """Whether any motif is counted after the layers are merged."""
        if self.motifs is None:
            return False
        atoms = () if self.motifs.size else self.motifs.atoms
        return not (self.layered and all(atom.layered for atom in atoms))

    def labels_to_keep(self, loops_move: bool) -> NDArray[Any] | None:
        """The labels towards which the default null keeps each vertex's degree.

        Which labels are joined decides much of every larger motif's count. If only motifs of two
        vertices are counted, however, that is the very thing to test.
        """
        motifs = self.motifs
        if motifs is None or (motifs.size or max(atom.order for atom in motifs.atoms)) < 3:
            return None
        if self.by_loops or (motifs.labels is None and motifs.looped):
            return None if loops_move else loop_labels(self.graph)
        return motifs.labels

    def require_resources(self, samples: int, max_hours: float, threads: int | None) -> None:
        """Refuse a test that would not fit, or would take too long under any null."""
        require_room(samples, 1 if self.motifs is None else len(self.motifs))
        drawing = drawing_seconds(2 * self.graph.n_edges + self.graph.n_vertices)
        self.require_time(samples, drawing, max_hours)
        if self.intensity and self.motifs is not None:
            counts = self.motifs.keyed_totals(self.graph, thread_count(threads))[1]
            self.seconds += intensity_seconds(self.graph, counts)
            self.require_time(samples, drawing, max_hours)

    def require_time(self, samples: int, drawing: float, max_hours: float, sets: int = 1) -> None:
        """Refuse so many sets of samples if they take too long. `drawing` is the time of one."""
        require_time(
            sets * samples * (self.seconds + drawing),
            max_hours,
            f"a test with {samples:,} samples",
            "draw fewer samples, choose smaller motifs or a looser null",
        )

    def measured(
        self, own_loops: bool, threads: int | None
    ) -> tuple[MotifMeasure | Statistic, Measured]:
        """What measures a sample, which may have `own_loops`, and the network's own values."""
        if self.motifs is None:
            function = Statistic(self.function, self.network)
            return function, function.observed
        relabel = self.by_loops and own_loops
        motifs = labelled_by_loops(self.motifs, self.graph) if relabel else self.motifs
        measure = MotifMeasure(motifs, self.intensity, relabel)
        size = self.graph.n_edges + self.seconds / STUB_SECONDS
        return measure, measure(self.network, thread_count(threads, size))


def subject_of(
    given: GraphLike | Configuration,
    statistic: Any,
    size: int,
    induced: bool,
    atoms: Iterable[AtomLike] | AtomLike | None,
    labels: str | Iterable[Any] | None,
    by_layer: bool,
) -> Subject:
    """Check the arguments of `compare` that say what to test."""
    intensity = isinstance(statistic, str) and statistic == "intensity"
    if statistic is not None and not isinstance(given, Configuration):
        given = as_graph(given)
    if statistic is not None and not intensity:
        if atoms is not None or labels is not None or by_layer:
            raise SubconfError(
                "atoms, labels and by_layer choose the motifs, which a statistic replaces"
            )
        return Subject(given, graph_of(given), None, statistic)
    network, atoms, labels = asked_for(given, atoms, labels, by_layer)
    network = network if isinstance(network, Graph) else distinct_hyperedges(network)
    motifs = chosen_motifs(network, size, induced, atoms, labels, by_layer)
    if intensity:
        checked_for_intensity(network, motifs)
    implied = labels if isinstance(labels, str) and labels not in network.vertex_attributes else ""
    if implied == "bipartite" and isinstance(network, Graph) and motifs.labels is not None:
        network = with_sides(network, motifs.labels)
    graph = graph_of(network)
    seconds = counting_seconds(motifs.job(network, False), graph)
    return Subject(network, graph, motifs, None, intensity, implied == "loop", seconds)
