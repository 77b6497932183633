"""Work that is cut into slices for Ctrl-C gives the results of work that is not."""

import networkx as nx
import numpy as np
import pytest

import subconf as sc
from subconf.structure import slices

KARATE = sc.as_graph(nx.karate_club_graph())
ARCS = sc.Graph(KARATE.edges, directed=True)
SPARSE = sc.as_graph(nx.gnm_random_graph(400, 900, seed=1))


def z_score(model, graph, method="auto"):
    return model(graph).z_score(lambda a: np.trace(a @ a.T @ a) + a[0].sum(), graph, method=method)


def scores(graph, null="auto", **options):
    row = sc.compare(graph, null, samples=5, rng=1, **options)[
        "021C" if graph.directed else "path-3"
    ]
    return [*row.samples, row.p_value]


CALLS = {
    "z_score": lambda: z_score(sc.models.ubcm, KARATE),
    "z_score, directed": lambda: z_score(sc.models.dbcm, ARCS, "delta"),
    "z_score, sparse products": lambda: z_score(sc.models.ubcm, SPARSE, "delta"),
    "connected": lambda: scores(KARATE, connected=True),
    "matrix": lambda: scores(KARATE, KARATE.to_numpy() / 2),
    "fitted matrix": lambda: scores(ARCS, sc.models.dbcm(ARCS).expected_adjacency()),
    "to_numpy": lambda: KARATE.to_numpy(weights=True),
}


@pytest.mark.parametrize("name", CALLS)
def test_slices_change_no_result(monkeypatch, name):
    whole = CALLS[name]()
    monkeypatch.setattr(slices, "_ITEMS", 50)
    np.testing.assert_allclose(CALLS[name](), whole, rtol=1e-9)


def test_no_step_gets_more_than_a_slice(monkeypatch):
    monkeypatch.setattr(slices, "_ITEMS", 12)
    matrix, sizes = np.arange(35).reshape(7, 5), []
    doubled = slices.by_slices(lambda rows: sizes.append(rows.size) or 2 * rows, matrix)
    assert (doubled == 2 * matrix).all() and sizes == [10, 10, 10, 5]
