"""Entropies, probabilities and predictions."""

from features.cases import ask, exact, feature

feature("entropy, edges", lambda x: ask(exact, x.graph, "entropy"))
for method in ("entropy", "degree_distribution", "transitivity", "percolation_threshold"):
    feature(f"{method}, cliques", lambda x, m=method: ask(exact, x.cover(), m))
feature("giant_component", lambda x: ask(exact, x.cover(), "giant_component", 0.5))
feature("subgraph_count", lambda x: ask(exact, x.cover(), "subgraph_count", "paw"))
