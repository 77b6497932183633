"""The compiled loops over arrays, and the seed's first bits, against plain Python and NumPy."""

import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

import subconf as sc
from subconf._core.arrays import dot, first_invalid, run_sums, starts
from subconf._core.pools import count_stubs, find_asymmetry
from subconf._core.runtime import draw_seed
from subconf._core.sorting import rank_in_rows, sorting
from subconf.ensembles.constraints.arrays import pool_entries
from subconf.structure.arrays import encode

quick = settings(max_examples=60, deadline=None, derandomize=True)
TYPES = ["i1", "u2", "i4", ">i4", "u4", "i8", "u8", "f4", "f8"]


@quick
@given(st.integers(0, 2**65) | st.sampled_from([2**32 - 1, 2**32, 2**64 - 1, 2**64]))
def test_a_seed_gives_the_bits_of_its_generator(seed):
    assert draw_seed(seed) == draw_seed(np.random.default_rng(seed))


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("step", [1, -2])
def test_the_first_invalid_value_is_found_in_any_type_and_stride(dtype, step):
    extremes = (np.finfo if dtype[0] == "f" else np.iinfo)(dtype)
    faults = [101, extremes.max, *[-1, extremes.min] * int(extremes.min < 0)]
    values = (np.arange(6000) % 101).astype(dtype)[::step]
    assert first_invalid(values, True, 100) == first_invalid(values[:0], True, -1) == -1
    assert first_invalid(values, True, -1) == 0
    for index in (0, 1023, 1024, len(values) - 1):
        for fault in faults + [0.5, math.nan, math.inf] * (dtype[0] == "f"):
            values[index] = fault
            assert first_invalid(values.reshape(-1, 2), True, 100) == index
            assert first_invalid(values, False, 100) == (-1 if fault == 0.5 else index)
        values[index] = 0


@quick
@given(st.lists(st.integers(0, 40), max_size=30), st.sampled_from(TYPES))
def test_sums_and_codes_agree_with_numpy(items, dtype):
    sizes = np.array(items, dtype)
    start = starts(sizes)
    assert start.tolist() == [0, *np.cumsum(items)]
    assert starts(sizes, sizes)[-1] == dot(sizes, sizes) == sum(item**2 for item in items)
    assert run_sums(sizes.repeat(items), start).tolist() == [item**2 for item in items]
    distinct, code = encode(sizes)
    assert distinct.tolist() == sorted(set(items)) and distinct[code].tolist() == items


def test_a_long_sum_of_floats_stays_accurate():
    assert run_sums(np.full(10**6, 0.1), [0, 10**6])[0] == pytest.approx(10**5, rel=1e-14)


@quick
@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 9), st.integers(0, 2)), max_size=9))
def test_entries_are_sorted_and_repeats_are_refused(members):
    columns = np.array(members, np.int64).reshape(-1, 3).T
    if len({member[:2] for member in members}) < len(members):
        with pytest.raises(sc.SubconfError, match="twice"):
            pool_entries(*columns, 4, True, None)
    else:
        found = listed(*pool_entries(*columns, 4, True, None))
        assert found == sorted(member for member in members if member[2])


def listed(pool_start, vertices, degrees):
    pools = np.arange(len(pool_start) - 1).repeat(np.diff(pool_start))
    return list(zip(pools.tolist(), vertices.tolist(), degrees.tolist(), strict=True))


@pytest.mark.parametrize("n_vertices", [5, 10**9])  # Counted in a table, and by sorting.
def test_stubs_are_counted_by_pool_and_vertex(n_vertices):
    slots = np.random.default_rng(0).integers(n_vertices - 5, n_vertices, 38, np.int32)
    counts, orders = np.array([7, 0, 8]), np.array([2, 1, 3])
    found = count_stubs(slots, counts, orders, np.array([3, 0, 1, 0, 0, 2]), 5, n_vertices)
    expected = Counter(zip([3, 0] * 7 + [0, 0, 2] * 8, slots.tolist(), strict=True))
    assert listed(*found) == sorted((*key, degree) for key, degree in expected.items())


@quick
@given(
    arrays.arrays(int, (4, 4), elements=st.integers(0, 2)), st.integers(0, 15), st.integers(0, 2)
)
def test_an_asymmetric_entry_is_named(upper, place, value):
    matrix = np.triu(upper) + np.triu(upper, 1).T
    matrix.flat[place] = value
    found = find_asymmetry(*matrix.nonzero(), matrix[matrix > 0], 4, 0)
    assert (found is None) == (matrix == matrix.T).all()
    if found:
        row, column, one, other = found
        assert matrix[row, column] == one != other == matrix[column, row]


def test_equal_atoms_with_other_numberings_do_not_share_a_cached_table():
    for atom in ("path-3", "star-3", sc.atoms.path(3), sc.atoms.star(3)):
        edges = sc.Configuration({atom: [(0, 1, 2)]}, 3).project().edges
        assert tuple(map(tuple, edges.tolist())) == sc.atoms.as_atom(atom).edges


@quick
@given(st.lists(st.integers(0, 3) | st.integers(0, 2**63 - 1), max_size=200))
def test_sorting_is_stable_for_keys_of_any_length(keys):
    assert sorting(np.array(keys, np.int64)).tolist() == np.argsort(keys, kind="stable").tolist()


@pytest.mark.parametrize("width", [1, 5, 60])
def test_rows_are_ordered_within_classes_and_their_codes_ranked(width):
    rng = np.random.default_rng(width)
    code, classes = rng.integers(9, size=99, dtype=np.int32), rng.integers(2, size=width)
    rows = rng.integers(99, size=(20, width), dtype=np.int32)
    for row, ordered, ranks in zip(rows, *rank_in_rows(rows, code, classes), strict=True):
        for own in (classes == 0, classes == 1):
            assert ordered[own].tolist() == sorted(row[own], key=lambda v: (code[v], v))
        assert ranks.tolist() == np.unique(code[ordered], return_inverse=True)[1].tolist()
