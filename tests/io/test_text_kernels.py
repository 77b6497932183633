"""The kernels that parse and write text, against Python's own functions."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from subconf._core.text import Cells, join_texts

SHORT = st.builds(lambda m, k: m / 10**k, st.integers(-(10**16), 10**16), st.integers(0, 20))
REALS = st.floats(allow_nan=False, allow_infinity=False) | SHORT


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(REALS, max_size=20))
def test_reals_are_written_as_by_repr_and_read_back(values):
    texts = Cells.of_reals(np.array(values, float)).texts()
    assert texts == list(map(repr, values))
    assert Cells.of(texts).reals().tolist() == values


def test_only_what_float_accepts_is_a_real():
    for text in ["", "-", ".", "1.2.3", "1,5", "1e", "0x10", "1 ", "--1"]:
        assert Cells.of([text]).reals() is None
    texts = ["1.", ".5", "-0", "+2", "007", "1e-3", "0.1234567890123456789"]
    assert Cells.of(texts).reals().tolist() == list(map(float, texts))


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.text("ab \t", max_size=8), min_size=1, max_size=6))
def test_ragged_lines_are_split_as_by_python(lines):
    cells, sizes = Cells.split_ragged("\n".join([*lines, ""]).encode(), ord(" "), b"")
    assert cells.texts() == " ".join(lines).split()
    assert sizes.tolist() == [len(line.split()) for line in lines]


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.text("aé€😀", max_size=3), max_size=5))
def test_texts_of_any_width_are_joined(parts):
    assert join_texts(parts.copy()) == "".join(parts)
