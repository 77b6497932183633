"""`motif_intensity`, which weighs each copy of a motif by the weights of its edges."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from subconf._core.progress import shows_progress
from subconf.errors import SubconfError
from subconf.motifs.host import Host
from subconf.motifs.jobs import MAX_HOURS, Job, carry_out, together
from subconf.motifs.matching import weighing_job
from subconf.motifs.method_choice import asked_for, chosen_motifs
from subconf.motifs.motif_list import Motifs
from subconf.motifs.open_atoms import fillings, is_open
from subconf.structure.atom import Atom
from subconf.structure.catalogue import AtomLike
from subconf.structure.convert import GraphLike, as_graph
from subconf.structure.graph import Graph

__all__ = ["motif_intensity"]

# The time to find one copy and weigh it, and to start the search for one motif, for each edge.
_COPY_SECONDS, _MOTIF_SECONDS, _MOTIF_SECONDS_PER_EDGE = 1.5e-8, 3e-5, 5e-8


@shows_progress("Weighing motifs")
def motif_intensity(
    graph: GraphLike,
    size: int = 3,
    induced: bool = True,
    *,
    atoms: Iterable[AtomLike] | AtomLike | None = None,
    labels: str | Iterable[Any] | None = None,
    by_layer: bool = False,
    threads: int | None = None,
    max_hours: float = MAX_HOURS,
) -> dict[str, float]:
    """Sum, over the copies of each motif, the geometric mean of the weights of the copy's edges.

    If all weights are 1, this is the motif's count. ``compare(graph, statistic="intensity")``
    tests it.

    Parameters
    ----------
    graph : Graph, NetworkX or igraph graph, or adjacency matrix
        A network with weights. Where layers are merged, their weights add up.
    size : int, default 3
        The number of vertices in a motif.
    induced : bool, default True
        Take only the copies whose vertices have no other edge among them.
    atoms : Atom, str, or list of them, optional
        The motifs, in place of all those of one `size`. Their loops are not weighed.
    labels : sequence, mapping, Series or str, optional
        Each vertex's label, as for `count_motifs`.
    by_layer : bool, default False
        Tell motifs apart by their edges' layers or signs. A weight then counts without its sign.
        Otherwise negative weights are refused.
    threads : int, optional
        By default all usable cores.
    max_hours : float, default 1
        Every copy is visited, which is refused if it would take longer than this on one core.

    Returns
    -------
    dict
        From each motif's name to its intensity.

    References
    ----------
    .. [1] Onnela, Saramäki, Kertész and Kaski, "Intensity and coherence of motifs in weighted
       complex networks", Phys. Rev. E 71, 065103 (2005).

    Examples
    --------
    >>> import subconf as sc
    >>> graph = sc.Graph([(0, 1), (1, 2), (0, 2), (2, 3)], weights=[2, 4, 1, 4])
    >>> {name: round(value, 9) for name, value in sc.motif_intensity(graph).items()}
    {'path-3': 6.0, 'triangle': 2.0}
    """
    network, atoms, labels = asked_for(as_graph(graph), atoms, labels, by_layer)
    motifs = chosen_motifs(network, size, induced, atoms, labels, by_layer)
    network = checked_for_intensity(network, motifs)
    wanted: Sequence[int] = range(len(motifs))
    if motifs.size is not None:  # A count is quick, and shows which motifs need no search.
        motifs, table, _ = carry_out(motifs.job(network, False), network, threads, max_hours)
        wanted = table[0].nonzero()[0].tolist()
    values = carry_out(_intensity_job(network, motifs, wanted), network, threads, max_hours)
    return dict(zip([atom.name for atom in motifs.atoms], values.tolist(), strict=True))


def checked_for_intensity(network: object, motifs: Motifs) -> Graph:
    """The network, if the intensity of these motifs has a meaning in it."""
    if not isinstance(network, Graph) or network.weights is None:
        raise SubconfError(
            "the intensity of motifs needs edges with weights, and the network has none; name "
            "their column when you read it, with weight= (--weight on the command line)"
        )
    if not motifs.layered and (network.weights < 0).any():
        raise SubconfError(
            "the network has negative weights, which have no geometric mean; with by_layer=True "
            "(--by-layer) the signs tell motifs apart"
        )
    if not motifs.size and not all(atom._links for atom in motifs.atoms):
        raise SubconfError("an atom that has no edge has no intensity")
    return network


def intensity_seconds(graph: Graph, counts: NDArray[Any]) -> float:
    """About how long `intensities` takes for motifs with these counts."""
    each = _MOTIF_SECONDS + _MOTIF_SECONDS_PER_EDGE * graph.n_edges
    return _COPY_SECONDS * float(counts.astype(np.float64).sum()) + each * np.count_nonzero(counts)


def intensities(
    graph: Graph, motifs: Motifs, counts: NDArray[Any], threads: int
) -> NDArray[np.float64]:
    """The intensity of each listed motif, given its count."""
    return _intensity_job(graph, motifs, counts.nonzero()[0].tolist()).run(threads, None)


def _intensity_job(graph: Graph, motifs: Motifs, wanted: Sequence[int]) -> Job[NDArray[np.float64]]:
    """The job that gives the intensity of the motifs with these indices, and 0 for the others."""
    host, indices, jobs = Host(graph), [], []

    def table_needed(pair: tuple[int, Atom]) -> tuple[str, int]:
        return repr(pair[1].layers), pair[1]._n_edges

    # In this order, the host arranges the weights as seldom as possible.
    for index, atom in sorted(zip(wanted, motifs.atoms_at(wanted), strict=True), key=table_needed):
        parts: Iterable[Atom] = [atom]
        labels = motifs.labels
        if is_open(atom, motifs.label_values, motifs.layer_values):
            parts, labels = fillings(atom, labels, motifs.layer_values)
        for part in parts:
            indices.append(index)
            jobs.append(weighing_job(host, part, motifs.induced, labels))
    at = np.array(indices, np.intp)
    return together(jobs).then(lambda sums: np.bincount(at, sums, len(motifs)).astype(np.float64))
