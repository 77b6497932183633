import numpy as np
from numpy.typing import NDArray

def join_components(edges: NDArray[np.int32], forest: NDArray[np.int32]) -> None:
    """Add edges to a union-find forest, in which a root has minus the size of its component."""

def percolate(
    edges: NDArray[np.int32], n_vertices: int, runs: int, seed: int
) -> NDArray[np.float64]:
    """Return the mean size of the largest component with 0, 1, 2 ... random edges, up to all."""

def mean_outbreak(
    edges: NDArray[np.int32], n_vertices: int, probability: float, runs: int, seed: int
) -> float:
    """Return the mean size of the largest component if each edge is kept with this probability."""

def count_distances(
    edges: NDArray[np.int32], n_vertices: int, sources: NDArray[np.int32]
) -> NDArray[np.int64]:
    """Count the pairs of a source and a vertex at each distance. The sources are distinct."""

def core_numbers(edges: NDArray[np.int32], n_vertices: int) -> NDArray[np.int32]:
    """Return each vertex's core number in a simple undirected graph."""
