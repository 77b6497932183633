"""Multilayer networks, whose edges keep their layers, and link communities, which hide them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from numpy.typing import ArrayLike, NDArray

from subconf._core.progress import shows_progress
from subconf.ensembles.constraints.arrays import Constraints
from subconf.ensembles.constraints.from_arguments import Pool
from subconf.ensembles.constraints.overlaps import Disjoint
from subconf.errors import SubconfError
from subconf.models.block_builder import Collector
from subconf.models.common import Either, degree_columns, ensemble
from subconf.models.partition import Partition
from subconf.structure.arrays import numbers, value_array
from subconf.structure.atom import Atom, shared_atom
from subconf.structure.configuration import Configuration, as_configuration
from subconf.structure.convert import GraphLike, as_topology
from subconf.structure.dyads import join_dyads
from subconf.structure.vertex_values import in_one_order

__all__ = ["dyads", "link_communities", "multilayer", "multilayer_sbm"]

ByLayer = Mapping[Any, ArrayLike]


@shows_progress("Building a model")
def multilayer(
    degrees: ByLayer | ArrayLike,
    counts: Mapping[Any, float] | None = None,
    *,
    canonical: bool = False,
    multi: bool = False,
    disjoint: Disjoint = False,
    names: Iterable[Any] | None = None,
) -> Either:
    """Random multilayer networks with given degrees, in each layer or over all of them.

    Parameters
    ----------
    degrees : mapping or array_like
        From a layer to its degrees, of shape (N,), or (N, 2) for out and in. If `counts` is given,
        it is one array of the degrees over all layers, which couples the layers at the vertices.
    counts : mapping, optional
        From a layer to its number of edges.
    canonical : bool, default False
        If True, the constraints hold only on average, and may be real numbers.
    multi : bool, default False
        Allow parallel edges. Exact samples then follow stub matching, and are not uniform.
    disjoint : bool or "dyads", default False
        If True, no two copies may share an edge in one layer. With "dyads", no two may join the
        same two vertices at all. It cannot be combined with `canonical` or `multi`.
    names : sequence, optional
        A distinct name for each vertex. By default they are the keys of the degrees, if those have
        keys.

    Returns
    -------
    Microcanonical or Canonical
        The model. ``model.sample(rng).project()`` gives a `Graph`.

    Notes
    -----
    A key that is a tuple of layers stands for pairs of vertices that are joined in each of those
    layers. Other combinations of layers can arise by chance, unless ``disjoint="dyads"``.

    References
    ----------
    .. [1] Wegner and Olhede, "Atomic subgraphs and the statistical mechanics of networks", Secs.
       VII.1 and VII.2.

    Examples
    --------
    >>> import subconf as sc
    >>> model = sc.models.multilayer({"work": [1, 1, 0], ("work", "lunch"): [0, 1, 1]})
    >>> model.sample(rng=0).project().layers.tolist()
    ['work', 'work', 'lunch']
    """
    if isinstance(degrees, Mapping) == (counts is not None):
        raise SubconfError("give degrees by layer, or total degrees and the counts by layer")
    if isinstance(degrees, Mapping):
        tables, directed, names = _by_layer(degrees, names, "layer")
        by_atom = dict(zip(_patterns(tables, directed), tables.values(), strict=True))
        return ensemble(canonical, multi, disjoint, degrees=by_atom, names=names)
    if not isinstance(counts, Mapping):
        raise SubconfError("counts must be a mapping from layers to their numbers of edges")
    (total,), names = in_one_order([degrees], names)
    table = degree_columns(total, "the degrees")
    atoms = _patterns(counts, table.shape[1] == 2)
    pools = [Pool([(atom, end) for atom in atoms], column) for end, column in enumerate(table.T)]
    amounts = dict(zip(atoms, counts.values(), strict=True))
    return ensemble(canonical, multi, disjoint, counts=amounts, pools=pools, names=names)


@shows_progress("Listing the dyads")
def dyads(graph: GraphLike) -> Configuration:
    """Turn a graph into a configuration with one copy for each joined pair of vertices.

    The copy holds all the edges of that pair, in every layer and direction. So
    ``from_configuration(dyads(graph), disjoint="dyads")`` keeps how often each vertex takes part in
    each pattern, such as a mutual pair of arcs.

    Parameters
    ----------
    graph : graph
        Usually a directed graph, or one with layers.

    Returns
    -------
    Configuration
        It has an atom for each pattern that occurs, and projects to `graph`.

    References
    ----------
    .. [1] Wegner and Olhede, "Atomic subgraphs and the statistical mechanics of networks", Sec.
       VII.2.

    Examples
    --------
    >>> import subconf as sc
    >>> sc.models.dyads(sc.Graph([(0, 1), (1, 0), (1, 2)], directed=True))
    <Configuration on 3 vertices: 1 arc, 1 mutual>
    """
    graph = as_topology(graph)
    config = join_dyads(as_configuration(graph))
    config.vertex_attributes = dict(graph.vertex_attributes)
    return config


@shows_progress("Building a model")
def multilayer_sbm(
    blocks: Iterable[Any],
    edge_counts: Mapping[Any, Any],
    degrees: ByLayer | ArrayLike | None = None,
    directed: bool = False,
    *,
    canonical: bool = False,
    multi: bool = False,
    disjoint: Disjoint = False,
    names: Iterable[Any] | None = None,
) -> Either:
    """A stochastic block model in each layer, all with the same blocks.

    Parameters
    ----------
    blocks : sequence or mapping
        Each vertex's block, as a number from 0 or as a label. The keys of a mapping or a Series
        name the vertices, and degrees with keys are matched to them.
    edge_counts : mapping
        From a layer to its matrix of edge counts, as `sbm` takes it.
    degrees : mapping or array_like, optional
        From a layer to its degrees, or one array of the degrees over all layers. Without them, all
        vertices of a block are alike.
    directed : bool, default False
        Whether the edges are arcs. Degrees then have the shape (N, 2), for out and in.
    canonical : bool, default False
        If True, the constraints hold only on average, and may be real numbers.
    multi : bool, default False
        Allow parallel edges. Exact samples then follow stub matching, and are not uniform.
    disjoint : bool or "dyads", default False
        If True, no two copies may share an edge in one layer. With "dyads", no two may join the
        same two vertices at all. It cannot be combined with `canonical` or `multi`.
    names : sequence, optional
        A distinct name for each vertex. By default they are the keys of the blocks or degrees, if
        those have keys.

    Returns
    -------
    Microcanonical or Canonical
        The model. ``model.sample(rng).project()`` gives a `Graph`.

    References
    ----------
    .. [1] Wegner and Olhede, "Atomic subgraphs and the statistical mechanics of networks", Sec.
       VII.4.

    Examples
    --------
    >>> import subconf as sc
    >>> counts = {"work": [[1, 0], [0, 1]], "lunch": [[0, 2], [2, 0]]}
    >>> sc.models.multilayer_sbm([0, 0, 1, 1], counts).sample(rng=0).project()
    <Graph: 4 vertices, 4 edges, undirected, 2 layers>
    """
    constraints = _block_layers(
        blocks,
        edge_counts,
        degrees,
        directed,
        names,
        hidden=False,
        whole=not canonical,
        multi=multi,
    )
    return ensemble(canonical, multi, disjoint, constraints=constraints)


@shows_progress("Building a model")
def link_communities(
    degrees: ByLayer | ArrayLike,
    blocks: Iterable[Any] | None = None,
    edge_counts: Mapping[Any, Any] | None = None,
    *,
    canonical: bool = False,
    multi: bool = False,
    disjoint: Disjoint = False,
    names: Iterable[Any] | None = None,
) -> Either:
    """Random graphs whose edges, and not whose vertices, belong to communities.

    Each community is a configuration model, like a layer that the projection hides. An edge of
    community c is a copy of the edge whose ends both have the label c.

    Parameters
    ----------
    degrees : mapping or array_like
        From a community to its degrees, of shape (N,), or (N, 2) for out and in. A matrix with a
        column for each community is also accepted.
    blocks : sequence or mapping, optional
        Each vertex's block. Each community is then a block model, and the ends of its edges have
        the labels ``(community, block)``.
    edge_counts : mapping, optional
        From a community to its matrix of edge counts, as `sbm` takes it. It goes with `blocks`.
    canonical : bool, default False
        If True, the constraints hold only on average, and may be real numbers.
    multi : bool, default False
        Allow parallel edges. Exact samples then follow stub matching, and are not uniform.
    disjoint : bool or "dyads", default False
        If True, no two communities may hold the same edge. "dyads" also forbids pairs of opposite
        arcs. It cannot be combined with `canonical` or `multi`.
    names : sequence, optional
        A distinct name for each vertex. By default they are the keys of the degrees, if those have
        keys.

    Returns
    -------
    Microcanonical or Canonical
        The model. ``model.sample(rng).project()`` gives a `Graph`.

    References
    ----------
    .. [1] Wegner and Olhede, "Atomic subgraphs and the statistical mechanics of networks", Sec.
       VI.2.

    Examples
    --------
    >>> import subconf as sc
    >>> model = sc.models.link_communities({"kin": [1, 1, 0], "trade": [0, 1, 1]})
    >>> model.sample(rng=0).project().degrees().tolist()
    [1, 2, 1]
    """
    if not isinstance(degrees, Mapping):
        matrix = numbers(degrees.toarray() if hasattr(degrees, "toarray") else degrees, "degrees")
        if matrix.ndim != 2:
            raise SubconfError("degrees must be a mapping, or have a column for each community")
        degrees = _by_community(degrees, matrix, edge_counts)
    tables, directed, known = _by_layer(degrees, names, "community")
    if blocks is not None and edge_counts is not None:
        constraints = _block_layers(
            blocks,
            edge_counts,
            degrees,
            directed,
            names,
            hidden=True,
            whole=not canonical,
            multi=multi,
        )
        return ensemble(canonical, multi, disjoint, constraints=constraints)
    if blocks is not None or edge_counts is not None:
        raise SubconfError("give both blocks and edge_counts, or neither")
    by_atom = {shared_atom(((0, 1),), directed, (key, key)): table for key, table in tables.items()}
    return ensemble(canonical, multi, disjoint, degrees=by_atom, names=known)


def _by_community(table: Any, matrix: NDArray[Any], edge_counts: Any) -> ByLayer:
    """The columns of a matrix under their numbers, or those of a DataFrame under their headings.

    Headings are used if they are the numbers from 0, or the keys of the edge counts.
    """
    if not hasattr(table, "iloc"):
        return dict(enumerate(matrix.T))
    numbered = range(matrix.shape[1])
    counted = edge_counts.keys() if isinstance(edge_counts, Mapping) else numbered
    headed = table.columns.is_unique and set(table.columns) in (set(numbered), set(counted))
    keys = table.columns.tolist() if headed else numbered
    return {key: table.iloc[:, i] for i, key in enumerate(keys)}


def _block_layers(
    blocks: Iterable[Any],
    edge_counts: Mapping[Any, Any],
    degrees: ByLayer | ArrayLike | None,
    directed: bool,
    names: Iterable[Any] | None,
    *,
    hidden: bool,
    whole: bool,
    multi: bool,
) -> Constraints:
    """A block model for each layer. `hidden` layers go into the labels of the edges' ends."""
    noun = "community" if hidden else "layer"
    if not isinstance(edge_counts, Mapping) or not edge_counts:
        raise SubconfError(f"edge_counts must map each {noun} to its matrix")
    if isinstance(degrees, Mapping) and (strays := degrees.keys() ^ edge_counts.keys()):
        raise SubconfError(f"{noun} {strays.pop()!r} needs both degrees and edge counts")
    given = [degrees[key] for key in edge_counts] if isinstance(degrees, Mapping) else [degrees]
    partition, firsts = Partition(blocks, names, *given), None
    columns = iter(partition.columns)
    model = Collector(len(partition.code), partition.names, whole)
    for layer, matrix in edge_counts.items():
        where = f" in {noun} {layer!r}"
        pairs = partition.pairs(matrix, directed, whole, where)
        pairs.refuse_crowding(partition.code, multi)
        if firsts is None or isinstance(degrees, Mapping):
            own, whose = next(columns), where if isinstance(degrees, Mapping) else ""
            table = None if own is None else degree_columns(own, f"the degrees{whose}", directed)
            firsts = model.add_block_pools(partition.code, pairs.labels, table, whose)
        if hidden:
            pairs = pairs._replace(labels=value_array((layer, b) for b in pairs.labels.tolist()))
        ends = pairs.first + firsts[0], pairs.second + firsts[1]
        model.add_edges(pairs, *ends, *(() if hidden else (layer,)))
    return model.constraints(None if hidden else partition.blocks)


def _by_layer(
    degrees: ByLayer, names: Iterable[Any] | None, noun: str
) -> tuple[dict[Any, Any], bool, Iterable[Any] | None]:
    """Each layer's degrees as columns, whether they are directed, and the vertices' names.

    The first layer decides whether the model is directed, and the others must agree.
    """
    tables, directed = {}, None
    ordered, names = in_one_order(degrees.values(), names)
    for key, values in zip(degrees, ordered, strict=True):
        tables[key] = degree_columns(values, f"the degrees of {noun} {key!r}", directed)
        directed = tables[key].shape[1] == 2
    return tables, bool(directed), names


def _patterns(keys: Iterable[Any], directed: bool) -> list[Atom]:
    """For each layer, or tuple of layers, the atom that joins two vertices in them."""
    atoms: dict[Atom, Any] = {}
    for key in keys:
        layers = sorted(key, key=repr) if isinstance(key, frozenset) else key
        several = isinstance(key, tuple | frozenset)
        edges = tuple([(0, 1, layer) for layer in (layers if several else [key])])
        atom = shared_atom(edges, directed)
        if atoms.setdefault(atom, key) != key:
            raise SubconfError(f"{atoms[atom]!r} and {key!r} are the same layers")
    return list(atoms)
