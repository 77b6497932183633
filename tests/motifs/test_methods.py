"""Each method against another, on graphs with hubs, and the estimates that choose among them."""

import networkx as nx
import numpy as np
import pytest

import subconf as sc
from subconf.motifs import atom_methods
from subconf.motifs.host import Host
from subconf.motifs.matching import search_job, search_size


def with_hubs(n, m, directed, n_layers=0):
    rng = np.random.default_rng(n + m)
    weights = np.arange(1, n + 1) ** -0.8
    ends = rng.choice(n, (m, 2), p=weights / weights.sum())
    ends = ends[ends[:, 0] != ends[:, 1]]
    layers = rng.integers(max(n_layers, 1), size=len(ends))
    rows = np.unique(np.column_stack([ends if directed else np.sort(ends), layers]), axis=0)
    return sc.Graph(rows[:, :2], n, directed, layers=rows[:, 2] if n_layers else None)


# Few labels and layers are counted in arrays, and many in a hash table.
@pytest.mark.parametrize(
    ("size", "directed", "n_labels", "n_layers"),
    [(4, True, 3, 0), (4, True, 2, 2), (4, False, 40, 0), (5, True, 1, 0), (5, False, 2, 3)],
)
def test_the_walk_agrees_with_the_search(size, directed, n_labels, n_layers):
    graph = with_hubs(40, 110, directed, n_layers)
    labels = np.arange(40) % n_labels
    counts = sc.count_motifs(graph, size, labels=labels, by_layer=n_layers > 0)
    plain = sc.count_motifs(sc.Graph(np.unique(np.sort(graph.edges), axis=0)), size)
    assert sum(counts.values()) == sum(plain.values()) and min(counts.values()) > 0
    for atom in counts._motifs.atoms_at(range(0, len(counts), len(counts) // 25)):
        assert (
            counts[atom] == search_job(Host(graph), atom, True, False, labels).run(1, None).item()
        )


@pytest.mark.slow
@pytest.mark.parametrize("n_labels", [2, 6])
def test_threads_that_share_a_hub_give_the_counts_of_the_formulas(n_labels):
    graph = with_hubs(900, 2500, True)
    labels = np.arange(900) % n_labels
    one, three = (sc.count_motifs(graph, 4, labels=labels, threads=n) for n in (1, 3))
    assert list(one.values()) == list(three.values())
    assert sum(one.values()) == sum(sc.count_motifs(graph, 4).values())


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("per_vertex", [False, True])
def test_many_atoms_are_counted_together(monkeypatch, directed, per_vertex):
    graph, labels = with_hubs(30, 80, directed), np.arange(30) % 2
    atoms = [*sc.count_motifs(graph, 4, labels=labels)][:9]
    expected = [search_job(Host(graph), x, True, per_vertex, labels).run(1, None) for x in atoms]
    monkeypatch.delattr(atom_methods, "search_job")
    found = sc.count_motifs(graph, atoms=atoms, labels=labels, per_vertex=per_vertex)
    assert all((found[x] == counts).all() for x, counts in zip(atoms, expected, strict=True))


def test_the_estimate_for_cliques_knows_how_much_pivoting_saves():
    graph = sc.as_graph(nx.fast_gnp_random_graph(250, 0.4, seed=1))
    job = search_job(Host(graph), sc.atoms.clique(7), True, False, None)
    job.run(1, done := np.zeros(1, np.int64))
    assert 0.5 < done[0] / job.steps < 2
    complete = np.column_stack(np.triu_indices(900, 1))
    assert sc.count_motifs(sc.Graph(complete[complete[:, 1] < 120]), atoms="clique-20")["clique-20"]
    dense = sc.Graph(complete[np.random.default_rng(1).random(len(complete)) < 0.8])
    with pytest.raises(sc.SubconfError, match="max_hours"):
        sc.count_motifs(dense, atoms="clique-14")


def test_the_estimated_copies_are_near_the_count():
    graph = with_hubs(1500, 6000, False)
    for name in ("path-4", "star-4"):
        _, copies = search_size(Host(graph), sc.atoms.as_atom(name), True, None)
        assert 0.6 < copies / sc.count_motifs(graph, 4)[name] < 1.6


def with_dense_core(n, p, directed):
    """A dense random graph, with as many vertices of low degree around it."""
    rng = np.random.default_rng(n)
    joined = rng.random((2 * n, 2 * n)) < 2 / n
    joined[:n, :n] = rng.random((n, n)) < p
    np.fill_diagonal(joined, False)
    return sc.Graph(np.argwhere(joined if directed else np.triu(joined)), 2 * n, directed)


@pytest.mark.parametrize("per_vertex", [False, True])
@pytest.mark.parametrize("size", [3, 4])
def test_a_dense_directed_core_has_the_counts_of_the_walk(size, per_vertex):
    graph = with_dense_core(70, 0.7, True)
    counts = sc.count_motifs(graph, size, per_vertex=per_vertex)
    walked = sc.count_motifs(graph, size, per_vertex=per_vertex, labels=[0] * 140)
    for atom, own in counts.items():
        assert np.array_equal(own, walked[atom.labelled([0] * size)])


def test_a_dense_core_has_the_counts_of_matrix_products():
    graph = with_dense_core(420, 0.9, False)
    counts = sc.count_motifs(graph, 4, induced=False, per_vertex=True)
    assert counts.totals() == sc.count_motifs(graph, 4, induced=False)
    joined = graph.to_scipy().toarray().astype(np.float64)
    common = joined @ joined * (1 - np.eye(len(joined)))
    pairs = common * (common - 1) / 2
    assert np.array_equal(counts["cycle-4"].ravel(), pairs.sum(axis=1))
    assert counts.totals()["diamond"] == (pairs * joined).sum() / 2
    for v in range(0, len(joined), 40):
        near = joined[np.ix_(joined[v] > 0, joined[v] > 0)]
        assert counts["clique-4"][v] == (near @ near * near).sum() / 6
