import math
from itertools import combinations, permutations, product

import numpy as np
import pytest

import subconf as sc
from subconf._core import progress
from subconf.inference import priors, search, tuning
from subconf.inference.covers import gather

from support.graphs import edge_set
from support.planted import block_edges

PAIR = sc.Atom([(0, 1, "a"), (0, 1, "b")])
TRIANGLE = sc.Atom([(0, 1, "a"), (0, 2, "a"), (1, 2, "c")])
SQUARE = sc.Atom([(0, 1, "a"), (1, 2, "b"), (2, 3, "a"), (3, 0, "b")])
DOUBLE_CLIQUE = sc.Atom([(u, v, layer) for u, v in combinations(range(4), 2) for layer in "bc"])
RETURNED = sc.Atom([(0, 1, "a"), (1, 0, "b")], directed=True)
SHORTCUT = sc.Atom([(0, 1, "a"), (1, 2, "a"), (0, 2, "b")], directed=True)


def planted(atoms, layers="abc", single=150):
    directed = any(atom.directed for atom in atoms)
    counts = {sc.Atom([(0, 1, layer)], directed): single for layer in layers} | atoms
    return sc.Microcanonical(counts=counts, n_vertices=500).sample(rng=1)


def larger_atoms(cover):
    return {atom: len(rows) for atom, rows in cover.items() if len(atom.edges) > 1}


@pytest.mark.slow
@pytest.mark.parametrize(
    "atoms",
    [{}, {PAIR: 40, TRIANGLE: 40, SQUARE: 30, DOUBLE_CLIQUE: 10}, {RETURNED: 40, SHORTCUT: 40}],
)
def test_planted_couplings_of_layers_are_recovered(atoms):
    truth = planted(atoms)
    fit = sc.decompose(truth.project(), rng=1, effort=0.2)
    assert edge_set(fit.cover.project()) == edge_set(truth.project())
    assert larger_atoms(fit.cover) == pytest.approx(atoms, abs=2)
    assert fit.description_length < sc.description_length(truth, "counts") + 5


@pytest.mark.slow
def test_coupled_layers_are_searched_together_among_very_many():
    pair = sc.Atom([(0, 1, 3), (0, 1, 38)])
    graph = planted({pair: 20}, range(40), single=15).project()
    fit = sc.decompose(graph, max_order=2, constrain="counts", rng=1, effort=0.1)
    assert larger_atoms(fit.cover) == {pair: 20}
    assert edge_set(fit.cover.project()) == edge_set(graph)


def test_given_atoms_may_have_layers_or_stand_for_each_layer():
    within = sc.Atom([(0, 1, "b"), (0, 2, "b"), (1, 2, "b")])
    graph = planted({PAIR: 40, TRIANGLE: 40, within: 40}).project()
    fit = sc.decompose(graph, [TRIANGLE, "triangle"], constrain="counts", rng=1, effort=0.1)
    assert larger_atoms(fit.cover) == pytest.approx({TRIANGLE: 40, within: 40}, abs=2)
    with pytest.raises(sc.SubconfError, match="layer"):
        sc.decompose(graph, [sc.Atom([(0, 1, "a"), (0, 1, "z")])])
    with pytest.raises(sc.SubconfError, match="the graph has none"):
        sc.decompose(sc.Graph([(0, 1)]), [PAIR])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("order", "n_layers", "directed"), [(2, 4, False), (2, 3, True), (3, 3, False)]
)
def test_the_odds_of_the_atoms_with_layers_are_within_their_share(order, n_layers, directed):
    pairs = (permutations if directed else combinations)(range(order), 2)
    possible = [(*pair, layer) for pair in pairs for layer in range(n_layers)]
    choices = product([False, True], repeat=len(possible))
    subsets = ([e for e, taken in zip(possible, c, strict=True) if taken] for c in choices)
    atoms = {
        sc.Atom(es, directed) for es in subsets if len({v for e in es for v in e[:2]}) == order
    }
    for kind in (priors.ANY, priors.CLIQUE, priors.BICLIQUE):
        prices = [priors.atom_price(a, n_layers) for a in atoms if priors.kind_of(a) == kind]
        assert sum(math.exp(-price) for price in prices) <= 1.000001 / (order * (order - 1))


@pytest.mark.slow
@pytest.mark.parametrize(
    "atoms", [{PAIR: 40, TRIANGLE: 40, DOUBLE_CLIQUE: 10}, {RETURNED: 40, SHORTCUT: 40}]
)
def test_the_search_keeps_the_same_books_with_layers_and_regions(atoms, monkeypatch):
    graph = planted(atoms).project()
    monkeypatch.setattr(tuning, "regions", lambda *_: 2)
    variants = ["counts", "orbit", "atom", "total"] + ["directed"] * graph.directed
    searching = search.Search(graph, [], 4, None)
    for variant, state in searching.shortest([], variants, 0.1, np.random.default_rng(0)).items():
        cover = gather(searching.copies(state), graph)
        shared = 3 + priors.number_length(cover.counts @ cover.atoms.edge_counts)
        assert larger_atoms(cover)
        assert state.length + shared == pytest.approx(sc.description_length(cover, variant), abs=3)


@pytest.mark.slow
def test_threads_do_not_change_the_result(monkeypatch):
    monkeypatch.setattr(tuning, "regions", lambda *_: 4)
    monkeypatch.setattr(tuning, "SHORT_SHARE", 1)  # So that the one search has long runs.
    cliques = sc.Microcanonical(counts={"clique-4": 60, "cycle-4": 60}, n_vertices=300).sample(
        rng=1
    )
    edges = np.concatenate([cliques.project().edges, block_edges(300, 900, [0, 1], 0.05)])
    graph = sc.Graph(np.unique(np.sort(edges), axis=0))
    options = {"constrain": "orbit", "find_blocks": True, "rng": 1, "effort": 0.06}
    one, many = (sc.decompose(graph, threads=threads, **options) for threads in (1, 3))
    assert one.cover.atoms == many.cover.atoms and len(one.cover.atoms) > 1
    assert np.array_equal(one.cover.slots, many.cover.slots)
    assert one.blocks is not None and np.array_equal(one.blocks, many.blocks)
    assert edge_set(one.cover.project()) == edge_set(graph)


def test_the_progress_bar_follows_the_work(monkeypatch):
    bars = {}
    monkeypatch.setattr(progress._screen, "open", lambda bar: bars.update({bar.label: bar}))
    sc.decompose(planted({PAIR: 40}).project(), rng=1, effort=0.03, progress=True)
    assert 0.8 < bars["Finding atoms"].done[0] / bars["Finding atoms"].total < 1.5
