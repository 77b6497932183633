"""`find_copies`, which lists the vertices of every copy of a motif."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from subconf._core.progress import shows_progress
from subconf._core.runtime import memory_limit
from subconf.errors import SubconfError
from subconf.motifs.host import Host
from subconf.motifs.hypergraphs import by_size, copies_among, small_hyperedges
from subconf.motifs.jobs import MAX_HOURS, Job, carry_out, together
from subconf.motifs.matching import listing_job
from subconf.motifs.method_choice import asked_for, given_atoms
from subconf.structure.atom import Atom
from subconf.structure.catalogue import AtomLike
from subconf.structure.configuration import Configuration
from subconf.structure.convert import GraphLike

__all__ = ["find_copies"]

_CANDIDATE_BYTES = 256  # Twice what it takes to test one possible copy of a hypergraph's motif.


@shows_progress("Listing copies")
def find_copies(
    graph: GraphLike | Configuration,
    atom: AtomLike,
    induced: bool = True,
    *,
    labels: str | Iterable[Any] | None = None,
    names: bool = True,
    threads: int | None = None,
    max_hours: float = MAX_HOURS,
    progress: bool | None = None,
) -> NDArray[Any]:
    """List the copies of a motif that `count_motifs` counts, each once.

    Parameters
    ----------
    graph : Graph, NetworkX or igraph graph, adjacency matrix, or Configuration
        The network. If it has layers, they are merged unless the atom has layers. A configuration
        is taken as a hypergraph.
    atom : Atom or str
        The motif, as an atom or by name. It must be directed if and only if the graph is. The
        label or layer ``*`` is left open.
    induced : bool, default True
        If True, list only the copies whose vertices have no other edge among them.
    labels : sequence, mapping, Series or str, optional
        The label of each vertex, or the name of the vertex attribute that holds it. It is needed
        if the atom has vertex labels.
    names : bool, default True
        If True, give the names of the vertices if the graph has any. Otherwise give their numbers.
    threads : int, optional
        The number of threads; by default, one for each available core. It affects neither the
        rows nor their order.
    max_hours : float, default 1
        The search is refused if it would take longer than this on one core.
    progress : bool, optional
        Show a bar on standard error during a long search. By default only if that is a terminal.

    Returns
    -------
    ndarray, shape (n_copies, atom.order)
        A row for each copy. Column i holds the vertex at position i of the atom.

    Raises
    ------
    SubconfError
        If the list would take more than half of the memory, or the search too long.

    Notes
    -----
    The copies are found by a backtracking search that breaks the atom's symmetries [1]_.

    References
    ----------
    .. [1] J. Grochow and M. Kellis, "Network motif discovery using subgraph enumeration and
       symmetry-breaking", RECOMB 2007, 92-106.

    Examples
    --------
    >>> import subconf as sc
    >>> graph = sc.Graph([(0, 1), (1, 2), (0, 2), (2, 3)], directed=True, names="abcd")
    >>> sc.find_copies(graph, "feed-forward-loop").tolist()
    [['a', 'b', 'c']]
    """
    network, _, labels = asked_for(graph, [atom], labels, False)
    motifs = given_atoms(network, [atom], induced, labels)
    if len(motifs) > 1:
        raise SubconfError(f"{atom!r} stands for {len(motifs)} motifs; list one at a time")
    atom, shown = motifs.atoms[0], network.names if names else None
    # A vertex takes 4 bytes. Looking up its name takes an 8-byte index and the name as well.
    vertex_bytes = 4 if shown is None else 12 + shown.itemsize
    room = memory_limit() // (2 * vertex_bytes * atom.order)
    filled = motifs.fillings.get(atom)
    own_labels = motifs.labels if filled is None else filled.labels
    left = room

    def kept(rows: NDArray[np.int32] | None) -> NDArray[np.int32]:
        nonlocal left
        if rows is None or (left := left - len(rows)) < 0:
            raise SubconfError(
                f"{atom.name!r} has over {room:,} copies, which would take more than half of the "
                "memory; count_motifs counts them, also per vertex"
            )
        return rows

    owns, induced = [atom] if filled is None else filled.roles, motifs.induced
    if isinstance(network, Configuration):
        jobs = [_hypergraph_job(network, own, induced, own_labels) for own in owns]
    else:
        host = Host(network)
        jobs = [listing_job(host, own, induced, own_labels, room) for own in owns]
    job = together([job.then(kept) for job in jobs])
    parts = carry_out(job, network, threads, max_hours)
    rows = parts[0] if len(parts) == 1 else np.vstack([np.empty((0, atom.order), np.int32), *parts])
    return rows if shown is None else shown[rows]


def _hypergraph_job(
    config: Configuration, motif: Atom, induced: bool, labels: NDArray[Any] | None
) -> Job[NDArray[np.int32] | None]:
    hypergraph = small_hyperedges(config)
    graph, atom = by_size(hypergraph, motif)

    def among(rows: NDArray[np.int32] | None) -> NDArray[np.int32] | None:
        if rows is None:
            raise SubconfError(
                f"listing the copies of {motif.name!r} would take more than half of the memory; "
                "count_motifs counts them, also per vertex"
            )
        return copies_among(rows, hypergraph, motif, atom, induced)

    # Among pairs alone, an induced motif is an induced atom, of which there are far fewer.
    narrow = induced and atom.layers == (2,)
    most = memory_limit() // _CANDIDATE_BYTES
    return listing_job(Host(graph), atom, narrow, labels, most).then(among)
