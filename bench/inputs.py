"""Synthetic networks of six kinds and any size, and what the features need to know of each."""

import math
import pickle
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from scipy.spatial import KDTree

import subconf as sc


def sparse(m, rng):
    return rng.integers(max(m // 3, 10), size=(m, 2))


def dense(m, rng):
    """Two pairs in five are joined."""
    return np.argwhere(np.triu(rng.random(2 * [math.isqrt(5 * m) + 1]) < 0.4, 1))


def hubs(m, rng):
    """Degrees with a power law of exponent 2.3."""
    weights = np.arange(1, max(m // 3, 10) + 1) ** (-1 / 1.3)
    return rng.choice(len(weights), size=(m, 2), p=weights / weights.sum())


def cliques(m, rng):
    """Cliques of 3 to 21 vertices, each order with as many edges."""
    orders = [k for k in (3, 5, 8, 13, 21) if k * k <= m]
    groups = [
        rng.integers(max(m // 4, 10), size=(max(2 * m // (len(orders) * k * (k - 1)), 1), k))
        for k in orders
    ]
    pairs = [group[:, np.transpose(np.triu_indices(group.shape[1], 1))] for group in groups]
    return np.concatenate([edges.reshape(-1, 2) for edges in pairs])


def spatial(m, rng):
    """Points in a square, joined if they are close, with a mean degree of about 8."""
    n = max(m // 4, 10)
    return KDTree(rng.random((n, 2))).query_pairs((8 / math.pi / n) ** 0.5, output_type="ndarray")


def social(m, rng):
    """Degrees with a power law of exponent 2.6, and three edges in four inside groups of 25."""
    n = 25 * max(m // 125, 1)
    weights = rng.permutation(np.arange(1, n + 1) ** (-1 / 1.6))
    ends = rng.choice(n, size=(m, 2), p=weights / weights.sum())
    near = rng.integers(n, size=(3 * m // 4, 1))
    ends[: len(near)] = np.hstack([near, near // 25 * 25 + rng.integers(25, size=near.shape)])
    return ends


KINDS = {kind.__name__: kind for kind in (sparse, dense, hubs, cliques, spatial, social)}


def simple_edges(kind, m):
    """The edges of a simple graph without isolated vertices, in a random order and direction."""
    rng = np.random.default_rng(m)
    ends = np.sort(KINDS[kind](m, rng), axis=1)
    keys = np.sort(ends[ends[:, 0] != ends[:, 1]] @ [2**32, 1])
    edges = np.column_stack(np.divmod(keys[np.diff(keys, prepend=-1) > 0], 2**32))
    numbers = np.cumsum(np.bincount(edges.ravel()) > 0) - 1
    return rng.permuted(numbers[edges][rng.permutation(len(edges))], axis=1).astype(np.int32)


def clique_copies(graph):
    cover = sc.decompose(graph, atoms="cliques", constrain="orbit", rng=0).cover
    return {atom.order: cover[atom] for atom in cover.atoms}


class Input:
    """A simple graph with about `m` edges and no isolated vertex.

    Its files go in a new folder in `scratch`. What is slow to make is kept in `store`.
    """

    def __init__(self, kind: str, m: int, scratch: str, store: str) -> None:
        self.kind, self.folder = kind, Path(tempfile.mkdtemp(dir=scratch))
        self.stem = Path(store) / f"{kind}-{m}"
        arcs = self.stored("edges", partial(simple_edges, kind, m))
        self.graph, self.digraph = sc.Graph(arcs), sc.Graph(arcs, directed=True)
        self.degrees, self.n = self.graph.degrees(), self.graph.n_vertices
        self.blocks = np.random.default_rng(m).integers(math.isqrt(self.n), size=self.n)
        self.stored("cliques", partial(clique_copies, self.graph))

    def stored(self, name: str, make=None):
        """The result of `make`, which is called only if no run has stored it under this name."""
        path = self.stem.with_suffix(f".{name}")
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
                pickle.dump(make(), file)
            Path(file.name).replace(path)
        return pickle.loads(path.read_bytes())

    def path(self, name: str) -> str:
        return str(self.folder / name)

    def cover(self) -> sc.Configuration:
        """A cover by cliques that share no edge."""
        copies = {sc.atoms.clique(order): rows for order, rows in self.stored("cliques").items()}
        return sc.Configuration(copies, self.n)

    def model(self) -> sc.Microcanonical:
        return sc.Microcanonical.from_configuration(self.cover())

    def written(self, suffix: str) -> str:
        sc.write(self.graph, path := self.path("in" + suffix))
        return path

    def bare(self) -> str:
        """An edge list without the comment, which igraph cannot skip."""
        path = Path(self.written(".txt"))
        path.write_bytes(path.read_bytes().partition(b"\n")[2])
        return str(path)

    def saved(self) -> str:
        self.model().save(path := self.path("in.subconf"))
        return path

    def degree_table(self) -> str:
        np.savetxt(path := self.path("degrees.txt"), self.degrees, "%d")
        return path
