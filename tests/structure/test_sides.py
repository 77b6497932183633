"""The two sides that a graph's edges imply, against NetworkX's distances."""

import networkx as nx
import pytest

import subconf as sc
from subconf.structure.sides import separates, two_colouring


@pytest.mark.parametrize("seed", range(20))
def test_a_side_is_the_parity_of_the_distance_from_the_first_vertex(seed):
    edges = sc.as_graph(nx.gnm_random_graph(60, 25 + 2 * seed, seed)).edges
    graph = sc.Graph(edges[::-1] if seed % 2 else edges, 60)
    theirs, sides = graph.to_networkx(), two_colouring(graph)
    assert separates(sides, graph) == nx.is_bipartite(theirs)
    for part in map(theirs.subgraph, nx.connected_components(theirs)):
        if nx.is_bipartite(part):
            distances = nx.shortest_path_length(part, min(part))
            assert all(sides[vertex] == steps % 2 for vertex, steps in distances.items())
