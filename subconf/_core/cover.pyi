import numpy as np
from numpy.typing import NDArray

LARGEST_SHAPE: int
MOST_LAYERS: int

def list_neighbours(
    edges: NDArray[np.int32],
    layers: NDArray[np.uint8],
    n_layers: int,
    directed: bool,
    n_vertices: int,
) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
    """Return the arguments `start` and `neighbours` of `search_cover`."""

def search_cover(
    edges: NDArray[np.int32],
    layers: NDArray[np.uint8],
    n_layers: int,
    directed: bool,
    start: NDArray[np.int64],
    neighbours: NDArray[np.int32],
    records: NDArray[np.int64],
    holders: NDArray[np.int32],
    *,
    constrain: str,
    prices: NDArray[np.float64],
    layer_prices: NDArray[np.float64],
    log_partitions: NDArray[np.float64],
    rebates: NDArray[np.float64] | None,
    blocks: NDArray[np.int32] | None,
    affinities: NDArray[np.float64] | None,
    max_order: int,
    only_given: bool,
    schedule: dict[str, float],
    seed: int,
    threads: int,
    done: NDArray[np.int64],
) -> tuple[NDArray[np.int64], float]:
    """Anneal from a cover, and return the new records and length. See csrc/cover/annealing.h."""

def dense_cover(
    links: NDArray[np.uint64],
    *,
    sides: int,
    max_order: int,
    edges_per_link: float,
    work: int,
    seed: int,
) -> list[list[list[int]]]:
    """Return the two sides of each clique or biclique. See csrc/cover/dense_cores.h."""

def large_bicliques(
    edges: NDArray[np.int32],
    n_vertices: int,
    directed: bool,
    seeds: NDArray[np.int32],
    *,
    most_order: int,
    most_edges: int,
) -> list[tuple[NDArray[np.int32], NDArray[np.int32]]]:
    """Return the sides `few` and `many` of each biclique. See csrc/cover/large_bicliques.h."""
