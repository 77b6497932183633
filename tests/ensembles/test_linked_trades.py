"""Disjoint cliques of hubs, which swaps cannot move, against exactly uniform samples.

Eight hubs are split into two cliques, and every other pair is joined with the odds x[u] * x[v].
If a split has the weight that this gives it, a configuration's probability depends only on its
degrees. So it is a uniform sample of its own model, and that model's samples have the same splits.
"""

from itertools import combinations, combinations_with_replacement, count, islice

import numpy as np
import pytest
from scipy import stats

import subconf as sc

from support.cases import LEVEL

HUBS, N = range(8), 48
X = np.r_[np.geomspace(0.4, 8, 8), np.full(N - 8, 0.12)]
ODDS = np.triu(np.outer(X, X), 1)
SPLITS = [[(0, *rest), tuple(set(HUBS[1:]) - set(rest))] for rest in combinations(HUBS[1:], 3)]
INSIDE = [tuple(np.sort([p for c in split for p in combinations(c, 2)]).T) for split in SPLITS]
LOG_WEIGHTS = np.array([-np.log1p(ODDS[pairs]).sum() for pairs in INSIDE])
CHANCES = np.exp(LOG_WEIGHTS) / np.exp(LOG_WEIGHTS).sum()


def planted(rng):
    split = rng.choice(len(SPLITS), p=CHANCES)
    joined = rng.random(ODDS.shape) * (1 + ODDS) < ODDS
    joined[INSIDE[split]] = False
    return split, sc.Configuration({"edge": np.argwhere(joined), "clique-4": SPLITS[split]}, N)


def split_of(config):
    first = tuple(sorted(min(config["clique-4"].tolist(), key=min)))
    return [split[0] for split in SPLITS].index(first)


def p_value(splits):
    return stats.ttest_1samp(LOG_WEIGHTS[splits], CHANCES @ LOG_WEIGHTS).pvalue


@pytest.mark.slow
def test_cliques_of_hubs_take_each_split_as_often_as_they_should():
    rng, starts, splits = np.random.default_rng(1), [], []
    for _ in range(500):
        start, config = planted(rng)
        model = sc.Microcanonical.from_configuration(config, disjoint=True)
        starts.append(start)
        splits.append(split_of(model.sample(rng)))
    assert p_value(splits) > LEVEL
    assert np.equal(starts, splits).mean() < 0.12  # A frozen chain would give 1.


def test_the_check_catches_splits_that_ignore_the_edges():
    assert p_value(np.random.default_rng(1).integers(len(SPLITS), size=500)) < LEVEL


def test_cliques_that_never_leave_the_given_start_are_refused():
    # A projective plane, whose points all differ in up to three further cliques of their own. Both
    # chains of the pilot run must then begin with this very plane, and neither can leave it.
    copies = {"clique-6": (np.arange(31)[:, None] + [0, 1, 3, 8, 12, 18]) % 31}
    fresh = count(31)
    for point, orders in zip(
        range(31), combinations_with_replacement(range(1, 6), 3), strict=False
    ):
        for order in filter(lambda order: order > 1, orders):
            copies.setdefault(f"clique-{order}", []).append([point, *islice(fresh, order - 1)])
    config = sc.Configuration(copies, next(fresh))
    model = sc.Microcanonical.from_configuration(config, disjoint=True)
    with pytest.raises(sc.SubconfError, match="'clique-6' had not forgotten its start"):
        model.sample(1)
