"""Choose the method by which each of the given atoms is counted."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from subconf.errors import SubconfError
from subconf.motifs import census, walk
from subconf.motifs.codes import Codebook
from subconf.motifs.colours import distinct_values
from subconf.motifs.columns import Tables, columns_of
from subconf.motifs.decomposition import can_decompose
from subconf.motifs.decomposition_choice import decomposition_job
from subconf.motifs.host import Host
from subconf.motifs.jobs import QUICK_SECONDS, Job, together
from subconf.motifs.keyed_motifs import KeyedMotifs
from subconf.motifs.matching import is_plain_clique, search_job
from subconf.motifs.motif_list import Counted
from subconf.structure.atom import Atom
from subconf.structure.configuration import Configuration
from subconf.structure.connectedness import is_connected

_MANY = 8  # So many small atoms are usually counted faster together than one by one.


class Request(NamedTuple):
    """How atoms are to be counted."""

    induced: bool
    per_vertex: bool
    labels: NDArray[Any] | None


def hypergraph_job(config: Configuration, atoms: list[Atom], request: Request) -> Job[Tables]:
    """Take a hypergraph's motifs from the count of all those of their size."""
    jobs = []
    for own in _by_kind(atoms):
        every = _all_like(own[0], request, hypergraph=True)
        jobs.append(_picked(every.job(config, request.per_vertex), own, request))
    return _joined(jobs)


def graph_job(host: Host, atoms: list[Atom], request: Request) -> Job[Tables]:
    """Count distinct atoms that leave nothing open, each by the best method for it."""
    directed = host.graph.directed
    with_formula = [atom for atom in atoms if census.has_formula(atom, directed)]
    jobs = [_by_formulas(host, own, request) for own in _by_kind(with_formula)]
    left = [atom for atom in atoms if atom not in with_formula] if jobs else atoms
    searches: dict[Atom, Job[Tables]] = {}
    if len(small := [atom for atom in left if _is_small(atom)]) >= _MANY:
        shared = _shared_job(host, small, request)
        # The searches are estimated, from the largest atom down, only until they have lost.
        seconds = QUICK_SECONDS
        for atom in sorted(small, key=lambda atom: -atom.order):
            if shared is None or shared.seconds < seconds:
                break
            searches[atom] = _search(host, atom, request)
            seconds += searches[atom].seconds
        if shared is not None and shared.seconds < seconds:
            jobs.append(shared)
            left, searches = [atom for atom in left if not _is_small(atom)], {}
    searches = {atom: searches.get(atom) or _search(host, atom, request) for atom in left}
    if directed or sum(job.seconds for job in searches.values()) < QUICK_SECONDS:
        return _joined([*jobs, *searches.values()])
    return _joined([*jobs, *_with_decompositions(host, searches, request)])


@lru_cache(4096)
def _is_small(atom: Atom) -> bool:
    """Whether a count of all motifs of its size, with or without labels, would include the atom."""
    fits = 2 <= atom.order <= walk.MAX_SIZE[atom.directed]
    return fits and not atom.layered and not atom.loops and is_connected(atom)


def _by_kind(atoms: list[Atom]) -> Iterable[list[Atom]]:
    """Group the atoms that one count of all motifs would include."""
    groups = defaultdict(list)
    for atom in atoms:
        groups[atom.order, atom.vertex_labels is None].append(atom)
    return groups.values()


def _all_like(atom: Atom, request: Request, hypergraph: bool = False) -> KeyedMotifs:
    labels = None if atom.vertex_labels is None else request.labels
    book = Codebook(atom.order, atom.directed, distinct_values(labels), hypergraph=hypergraph)
    return KeyedMotifs(book, request.induced, labels)


def _by_formulas(host: Host, atoms: list[Atom], request: Request) -> Job[Tables]:
    job = census.formula_job(host, atoms[0].order, request.induced, request.per_vertex)
    columns = [census.formula_columns(atom, request.per_vertex) for atom in atoms]
    return job.then(lambda table: {x: table[:, at] for x, at in zip(atoms, columns, strict=True)})


def _search(host: Host, atom: Atom, request: Request) -> Job[Tables]:
    return search_job(host, atom, *request).then(lambda table: {atom: table})


def _shared_job(host: Host, atoms: list[Atom], request: Request) -> Job[Tables] | None:
    """The faster of one decomposition for all these small atoms, and a walk for each size."""
    best = None if host.graph.directed else _decomposition(host, atoms, request, np.inf)
    if best is not None and best.seconds < QUICK_SECONDS:
        return best
    # Per vertex, a walk would hold the columns of every labelling, however few are asked for.
    if request.per_vertex and len(distinct_values(request.labels)) > 2:
        return best
    walks = []
    for own in sorted(_by_kind(atoms), key=lambda own: -own[0].order):
        try:
            every = _all_like(own[0], request)
        except SubconfError:  # The labels are too many for a walk.
            return best
        walks.append(_picked(every.by_walk(host, request.per_vertex), own, request))
        if best is not None and best.seconds < sum(job.seconds for job in walks):
            return best
    return _joined(walks)


def _with_decompositions(
    host: Host, searches: dict[Atom, Job[Tables]], request: Request
) -> list[Job[Tables]]:
    """Replace the slow searches by decompositions, where those are faster.

    Atoms share work in one decomposition, so that is tried first. It may need too large a plan.
    """
    least = QUICK_SECONDS / max(len(searches), 1)
    slow = [a for a, job in searches.items() if job.seconds >= least and can_decompose(a)]
    slow = [atom for atom in slow if not is_plain_clique(atom)]
    jobs, left = [], dict(searches)
    for atoms in [slow, *([atom] for atom in slow if len(slow) > 1)]:
        if not all(atom in left for atom in atoms):
            continue
        if job := _decomposition(host, atoms, request, sum(left[x].seconds for x in atoms)):
            jobs.append(job)
            left = {atom: search for atom, search in left.items() if atom not in atoms}
    return [*jobs, *left.values()]


def _decomposition(
    host: Host, atoms: list[Atom], request: Request, to_beat: float
) -> Job[Tables] | None:
    job = decomposition_job(host, atoms, *request, to_beat)
    return None if job is None else job.then(partial(_split, atoms, request.per_vertex))


def _split(atoms: list[Atom], per_vertex: bool, table: NDArray[Any]) -> Tables:
    tables, end = {}, 0
    for atom in atoms:
        start, end = end, end + (len(atom.orbits) if per_vertex else 1)
        tables[atom] = table[:, start:end]
    return tables


def _picked(job: Job[Counted], atoms: list[Atom], request: Request) -> Job[Tables]:
    return job.then(lambda found: {x: columns_of(found, x, request.per_vertex) for x in atoms})


def _joined(jobs: list[Job[Tables]]) -> Job[Tables]:
    if len(jobs) == 1:
        return jobs[0]
    return together(jobs).then(lambda parts: {a: x for part in parts for a, x in part.items()})
