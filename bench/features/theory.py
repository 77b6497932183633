"""Entropies, probabilities and predictions."""

import numpy as np

import subconf as sc
from features.cases import ask, exact, feature

on_average = sc.Canonical.from_configuration


def edges_and_triangles(x):
    """A model under which a graph has many covers."""
    counts = {"edge": 0.7 * x.graph.n_edges, "triangle": 0.1 * x.graph.n_edges}
    return sc.Canonical(counts=counts, n_vertices=x.n)


def kernel(x):
    """A model with the input's numbers of vertices and edges."""
    bound = 2 * x.graph.n_edges / x.n
    return sc.Kernel({"edge": lambda u, v: bound * (u + v) / 2}, np.linspace(0, 1, x.n), bound)


def with_loops(x):
    """Every tenth vertex has a loop, which may move to any other."""
    degrees = x.degrees.copy()
    degrees[::10] += 1
    counts = {"edge": x.graph.n_edges, sc.Atom([(0, 0)]): len(degrees[::10])}
    return sc.Microcanonical(degrees, counts)


feature("entropy, edges", lambda x: ask(exact, x.graph, "entropy"))
feature("entropy, loops", lambda x: ask(with_loops, x, "entropy"))
feature("entropy, canonical", lambda x: ask(on_average, x.cover(), "entropy"))
feature("log_probability", lambda x: ask(exact, x.graph, "log_probability", x.graph))
feature(
    "graph_log_probability",
    lambda x: ask(edges_and_triangles, x, "graph_log_probability", x.graph, 1),
)
for method in (
    "entropy",
    "degree_distribution",
    "transitivity",
    "mean_clustering",
    "percolation_threshold",
):
    feature(f"{method}, cliques", lambda x, m=method: ask(exact, x.cover(), m))
feature("giant_component", lambda x: ask(exact, x.cover(), "giant_component", 0.5))
feature("component_sizes", lambda x: ask(exact, x.cover(), "component_sizes", 5))
feature("subgraph_count", lambda x: ask(exact, x.cover(), "subgraph_count", "paw"))
feature("giant_component, Kernel", lambda x: ask(kernel, x, "giant_component", 0.5))
feature("transitivity, Kernel", lambda x: ask(kernel, x, "transitivity"))
