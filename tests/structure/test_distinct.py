"""Distinct integers and rows, beside NumPy's."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from subconf.structure.distinct import are_among, distinct, encode_rows

ENTRY = st.sampled_from([0, 1, 2, 1000, 2**31 - 1])


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.lists(st.tuples(ENTRY, ENTRY, ENTRY), max_size=12))
def test_they_are_those_of_numpy(listed):
    rows = np.array(listed, np.int32).reshape(-1, 3)
    assert np.array_equal(distinct(rows), np.unique(rows))
    assert np.array_equal(
        are_among(rows[:, 0], distinct(rows[1:, 1])), np.isin(rows[:, 0], rows[1:, 1])
    )
    found, codes = encode_rows(rows)
    assert np.array_equal(found, np.unique(rows, axis=0)) and np.array_equal(found[codes], rows)
