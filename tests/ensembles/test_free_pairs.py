"""Edges and arcs with counts alone, in graphs so large that they are drawn in several bands."""

from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import subconf as sc

from support.cases import LEVEL


def arcs(tails, heads):
    def build(count):
        pools = [sc.Pool([("arc", 0)], vertices=tails), sc.Pool([("arc", 1)], vertices=heads)]
        return sc.Microcanonical(counts={"arc": count}, pools=pools)

    return build, [(u, v) for u, v in product(tails, heads) if u != v]


def edges(n):
    def build(count):
        return sc.Microcanonical(counts={"edge": count}, n_vertices=n)

    return build, list(combinations(range(n), 2))


KINDS = {
    "edges, even": edges(150),
    "edges, odd": edges(151),
    "arcs": arcs(range(105), range(105)),
    "bipartite": arcs(range(0, 180, 2), range(1, 250, 2)),
    "one common vertex": arcs(range(100), range(99, 210)),
}


def p_values(draw, pairs, count, samples=150):
    """For the frequency of each pair, and for the number of copies in the first third."""
    number = np.full((250, 250), -1)
    number[tuple(np.transpose(pairs))] = range(len(pairs))
    taken = np.array([number[tuple(draw(seed).T)] for seed in range(samples)])
    assert taken.min() >= 0 and np.diff(np.sort(taken)).all()
    share = count / len(pairs)
    per_pair = np.bincount(taken.ravel(), minlength=len(pairs)) - samples * share
    squares = {len(pairs) - 1: (per_pair**2).sum() / (samples * share * (1 - share))}
    third = stats.hypergeom(len(pairs), len(pairs) // 3, count)
    squares[samples] = (((taken < len(pairs) // 3).sum(1) - third.mean()) ** 2).sum() / third.var()
    return [stats.chi2.sf(square, freedom) for freedom, square in squares.items()]


@pytest.mark.parametrize("kind", KINDS)
def test_pairs_are_drawn_without_replacement(kind):
    build, pairs = KINDS[kind]
    model = build(7000)
    found = p_values(lambda seed: model.sample(seed).project().edges, pairs, 7000)
    assert all(LEVEL < p < 1 - LEVEL for p in found)


def test_the_check_catches_bands_that_are_chosen_with_replacement():
    pairs = np.array(KINDS["edges, even"][1])

    def draw(seed):
        rng = np.random.default_rng(seed)
        bands = zip(np.split(pairs, 3), rng.multinomial(7000, [1 / 3] * 3), strict=True)
        return np.concatenate([rng.choice(band, k, replace=False) for band, k in bands])

    assert min(p_values(draw, pairs, 7000)) < 1e-12


@given(st.integers(2, 120), st.booleans(), st.integers(0, 1))
def test_a_complete_graph_has_every_pair(n, directed, missing):
    build, pairs = arcs(range(n), range(n)) if directed else edges(n)
    drawn = build(max(len(pairs) - missing, 1)).sample(n).project().edges.tolist()
    assert len(set(map(tuple, drawn)) & set(pairs)) == max(len(pairs) - missing, 1)


@pytest.mark.parametrize("atom", ["edge", "arc"])
def test_the_largest_vertex_numbers_are_reached(atom):
    n = 2**31 - 1
    ends = sc.Microcanonical(counts={atom: 20_000}, n_vertices=n).sample(1)[atom]
    assert ends.min() >= 0 and stats.kstest(ends.ravel() / n, "uniform").pvalue > LEVEL
