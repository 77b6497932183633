"""The intensity of motifs, against a product over each listed copy."""

import math
from itertools import permutations

import numpy as np
import pytest

import subconf as sc

UNDIRECTED = ["edge", "path-3", "star-4", "paw", "biclique-2-3", "0-1,2-3", "0-1@a,0-1@b,1-2@a"]
DIRECTED = ["0<>1", "0>1,0>2,0>3", "1>0,2>0,0<>3", "feed-forward-loop", "0>1@a,1>0@b,2>1@b"]


def layered(directed):
    rng = np.random.default_rng(1)
    pairs = [(u, v) for u, v in permutations(range(9), 2) if directed or u < v]
    rows = [(*pair, x) for pair in pairs for x in "abc" if rng.random() < 0.2]
    weights = rng.lognormal(size=len(rows))
    edges, layers = [row[:2] for row in rows], [row[2] for row in rows]
    return sc.Graph(edges, 9, directed, layers=layers, weights=weights)


def from_copies(graph, atom, induced):
    def weight(u, v, layer=None):
        ends = graph.edges if graph.directed else np.sort(graph.edges)
        fits = (ends == ((u, v) if graph.directed else sorted((u, v)))).all(axis=1)
        return graph.weights[fits if layer is None else fits & (graph.layers == layer)].sum()

    return sum(
        math.prod(weight(row[u], row[v], *x) for u, v, *x in atom.edges) ** (1 / len(atom.edges))
        for row in sc.find_copies(graph, atom, induced).tolist()
    )


@pytest.mark.parametrize("induced", [True, False])
@pytest.mark.parametrize("directed", [False, True])
def test_any_atom_is_weighed_as_its_copies_are(directed, induced):
    graph, atoms = layered(directed), [*map(sc.atoms.as_atom, DIRECTED if directed else UNDIRECTED)]
    expected = [from_copies(graph, atom, induced) for atom in atoms]
    found = sc.motif_intensity(graph, induced=induced, atoms=atoms)
    assert list(found.values()) == pytest.approx(expected) and (induced or min(expected) > 0)


def test_an_open_layer_has_the_weight_of_the_layer_that_fills_it():
    graph = sc.Graph([(0, 1)] * 3, layers="abc", weights=[1, 4, 9])
    found = sc.motif_intensity(graph, induced=False, atoms="0-1@a,0-1@*")
    assert list(found.values()) == pytest.approx([2 + 3])


def test_the_stars_of_a_hub_are_weighed_without_being_listed():
    hub = sc.Graph(np.arange(1, 20_001)[:, None] * [0, 1], weights=np.full(20_000, 3.0))
    found = sc.motif_intensity(hub, induced=False, atoms="star-5")
    assert found["star-5"] == pytest.approx(3 * math.comb(20_000, 4))


def test_the_threads_do_not_change_a_bit():
    rng = np.random.default_rng(1)
    edges = np.argwhere(np.triu(rng.random((300, 300)) < 0.05, 1))
    graph = sc.Graph(edges, weights=rng.lognormal(size=len(edges)))
    assert sc.motif_intensity(graph, 4, threads=1) == sc.motif_intensity(graph, 4, threads=3)
