"""`compare_networks`: test several networks, each against its own null."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from subconf._core.progress import shows_progress
from subconf._core.runtime import Seed, sample_seeds
from subconf.errors import SubconfError
from subconf.motifs.jobs import MAX_HOURS
from subconf.motifs.method_choice import listed_atoms
from subconf.significance.comparison import compare
from subconf.significance.profile_result import Profiles
from subconf.significance.result import Comparison
from subconf.structure.catalogue import AtomLike
from subconf.structure.convert import GraphLike

if TYPE_CHECKING:
    from concurrent.futures import Executor


__all__ = ["Profiles", "compare_networks"]


@shows_progress("Testing networks")
def compare_networks(
    networks: Mapping[Any, GraphLike],
    size: int = 3,
    null: str = "auto",
    samples: int | None = None,
    rng: Seed = None,
    *,
    induced: bool = True,
    atoms: Iterable[AtomLike] | AtomLike | None = None,
    labels: str | None = None,
    by_layer: bool = False,
    blocks: str | None = None,
    connected: bool = False,
    positions: str | list[str] | None = None,
    loops: Literal["stay", "move"] = "stay",
    effort: float = 1,
    max_hours: float = MAX_HOURS,
    executor: Executor | None = None,
    threads: int | None = None,
    progress: bool | None = None,
) -> Profiles:
    """Test each of several networks against its own null, and compare their profiles.

    A *significance profile* is the vector of a network's z-scores, scaled to length 1, so that
    networks of different sizes can be compared [1]_.

    Parameters
    ----------
    networks : mapping
        From a name to a network, as `compare` takes it. All must be directed, or all undirected, or
        all hypergraphs.
    size : int, default 3
        The number of vertices in a motif. Undirected networks need 4 to have over two motifs.
    null : str, default "auto"
        The name of the null, as for `compare`.
    samples : int, optional
        How many samples to draw for each network; by default 1,000.
    rng : int, numpy.random.Generator or None
        A seed gives the same result for any `threads` and any `executor`.
    induced : bool, default True
        Count only the copies whose vertices have no other edge among them.
    atoms : sequence of Atom or str, optional
        The motifs to count, in place of all those of one `size`.
    labels : str, optional
        The vertex attribute whose labels tell motifs apart, or "bipartite" or "loop".
    by_layer : bool, default False
        Tell motifs apart by their edges' layers or signs.
    blocks : str, optional
        The vertex attribute of the blocks that the null keeps.
    connected : bool, default False
        Samples have no more components than their network.
    positions : str or list of str, optional
        The vertex attributes of the coordinates, if the null keeps the edges' lengths.
    loops : {"stay", "move"}, default "stay"
        Whether loops stay on their vertices, or move as the other edges do.
    effort : float, default 1
        A factor on how long the pilot run of a null with conditions may last.
    max_hours : float, default 1
        The most time that one network's test may be estimated to take on one core.
    executor : concurrent.futures.Executor or dask.distributed.Client, optional
        Draws and measures the samples, in place of this machine's threads.
    threads : int, optional
        By default all usable cores.
    progress : bool, optional
        Show a bar on standard error. By default only if that is a terminal.

    Returns
    -------
    Profiles
        The profiles, their correlations, the families of networks, and each one's comparison.

    References
    ----------
    .. [1] Milo et al., "Superfamilies of evolved and designed networks", Science 303 (2004).

    Examples
    --------
    >>> import networkx as nx
    >>> import subconf as sc
    >>> networks = {n: nx.connected_caveman_graph(n, 5) for n in (8, 12)}
    >>> result = sc.compare_networks(networks, size=4, samples=99, rng=1)
    >>> bool(result.correlations[0, 1] > 0.9)
    True
    """
    if not isinstance(networks, Mapping) or len(set(map(str, networks))) < max(len(networks), 2):
        raise SubconfError("networks must map two or more different names to networks")
    if not isinstance(null, str):
        raise SubconfError("each network has a null of its own, so null must be a name")
    atoms = None if atoms is None else listed_atoms(atoms)
    comparisons: dict[str, Comparison] = {}
    for (name, graph), seed in zip(networks.items(), sample_seeds(len(networks), rng), strict=True):
        try:
            comparisons[str(name)] = own = compare(
                graph,
                null,
                size,
                samples,
                np.random.default_rng(seed),
                executor,
                induced,
                blocks=blocks,
                atoms=atoms,
                labels=labels,
                by_layer=by_layer,
                connected=connected,
                positions=positions,
                loops=loops,
                effort=effort,
                max_hours=max_hours,
                threads=threads,
                progress=progress,
            )
            _check_comparable(own, *next(iter(comparisons.items())))
        except SubconfError as error:
            raise SubconfError(f"{name}: {error}") from None
    return Profiles(comparisons)


def _check_comparable(own: Comparison, first_name: str, first: Comparison) -> None:
    if not own._test_chains.mixed:
        raise SubconfError(
            f"a profile needs z-scores, which a chain that may not have mixed cannot give. "
            f"{own.mixing} Choose another null, or a larger effort"
        )
    if _kind(own) != _kind(first):
        raise SubconfError(
            f"it is {_kind(own)}, and {first_name} is {_kind(first)}, so their motifs differ"
        )


def _kind(result: Comparison) -> str:
    assert result._motifs is not None
    if result._motifs.hypergraph:
        return "a hypergraph"
    return "directed" if result._motifs.directed else "undirected"
