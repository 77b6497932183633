"""The entropy of models with hubs in most copies: python bench/crowded_entropy.py [SEED] [MODELS]

Each random model has cliques of one to three orders in one pool, up to three hubs, and leaves of
degree 1. Its configurations are counted by a generating function in the hubs' degrees alone.
"""

import math
import sys
import time
from itertools import combinations

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp

import subconf as sc


def log_series(counts, logs):
    """ln of the generating function, at these logarithms of the hubs' variables.

    A copy takes some of the hubs and an unordered set of leaves. One without a leaf cannot repeat.
    """
    total = 0
    for order, count in counts.items():
        by_size = [list(map(sum, combinations(logs, size))) for size in range(order + 1)]
        with_leaves = sum(
            np.exp(log) / math.factorial(order - size)
            for size in range(order)
            for log in by_size[size]
        )
        of_hubs = sum(
            np.exp(sum(chosen)) * math.perm(count, n) / with_leaves**n
            for n in range(len(by_size[order]) + 1)
            for chosen in combinations(by_size[order], n)
        )
        total += count * np.log(with_leaves) + np.log(of_hubs) - math.lgamma(count + 1)
    return total


def log_count(counts, hubs, n_leaves):
    """One coefficient of the generating function, by Cauchy's integral through its saddle point."""

    def tilted(logs):
        return log_series(counts, list(logs)) - sum(map(np.multiply, hubs, logs))

    centre = minimize(tilted, np.zeros(len(hubs)), bounds=[(-30, 30)] * len(hubs)).x
    n_points = int(4 * math.sqrt(sum(counts.values()))) + 9
    angles = np.meshgrid(*[np.arange(n_points) * 2j * np.pi / n_points] * len(hubs), sparse=True)
    values = tilted(list(map(np.add, centre, angles)))
    return math.lgamma(n_leaves + 1) + logsumexp(values).real - math.log(values.size)


def random_model(rng):
    """The hubs miss any number of copies, from none to most."""
    n_hubs = rng.integers(1, 4)
    orders = rng.choice([2, 2, 3, 3, 4, 5, 7, 12], rng.integers(1, 4))
    most = 700 if n_hubs == 3 else 20_000
    counts = {int(order): int(most ** rng.random()) for order in orders}
    counts[int(orders[0])] = int(most * rng.uniform(0.2, 1))
    copies = sum(counts.values())
    hubs = [copies + 1 - int((0.8 * copies) ** rng.random() ** 0.5) for _ in range(n_hubs)]
    hubs = [copies if rng.random() < 0.2 else hub for hub in hubs]
    # The j largest hubs must fit into the copies, with a leaf left in each.
    room = [sum(min(k - 1, j + 1) * count for k, count in counts.items()) for j in range(n_hubs)]
    if max(counts) == 2 or (np.cumsum(sorted(hubs, reverse=True)) > room).any():
        return random_model(rng)
    return counts, hubs, sum(order * count for order, count in counts.items()) - sum(hubs)


def main(seed=2, n_models=100):
    rng, errors = np.random.default_rng(int(seed)), []
    for _ in range(int(n_models)):
        counts, hubs, n_leaves = random_model(rng)
        truth, start = log_count(counts, hubs, n_leaves), time.process_time()
        atoms = {sc.atoms.clique(order): count for order, count in counts.items()}
        try:
            errors.append(sc.Microcanonical(hubs + [1] * n_leaves, atoms).entropy() - truth)
            result = f"{errors[-1]:+.2f}"
        except sc.SubconfError as refusal:
            result = f"refused ({refusal})"
        print(f"{counts} {hubs}: {truth:.1f} {result} in {time.process_time() - start:.1f} s")
    middle, most, worst = np.quantile(np.abs(errors), [0.5, 0.9, 1])
    print(f"{len(errors)} errors: median {middle:.2f}, 90% under {most:.2f}, worst {worst:.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
