"""Names that give a motif by its number in another program, such as ``"mfinder-38"``."""

from __future__ import annotations

import re
from contextlib import suppress
from functools import lru_cache
from itertools import permutations

from subconf.errors import SubconfError
from subconf.structure.atom_names import read_name
from subconf.structure.outline import Outline
from subconf.structure.published_numbers import (
    BMOTIFS,
    GRAPHLETS,
    bmotif_outline,
    checked_number,
    graphlet_name,
    mfinder_outline,
)

SIDES = (0, 1)  # The labels of bmotif's rows and columns, as the attribute `bipartite` has them.
ORBIT_SCHEMES = ("orca", "bmotif-position")  # Their numbers name one orbit of a motif.

_NAME = re.compile(r"(mfinder(?:-[2-8](?=-))?|graphlet|orca|bmotif|bmotif-position)-([0-9]{1,20})")
_GUESSED_SIZES = (3, 4, 5, 6)  # The sizes that an mfinder number may have, if its name gives none.


@lru_cache(4096)
def split_number(name: str) -> tuple[str, int] | None:
    """The scheme and the number in a name, or None if it is no such name."""
    found = _NAME.fullmatch(name)
    return found and (found[1], int(found[2]))


def numbered_outline(scheme: str, number: int) -> Outline:
    """The motif that has this number, or that has the orbit with this number."""
    if scheme in ORBIT_SCHEMES:
        rows = [orbits for _, orbits in (GRAPHLETS if scheme == "orca" else BMOTIFS)]
        what = "an orbit in ORCA" if scheme == "orca" else "a position in bmotif"
        checked_number(number, what, min(rows[0]), max(map(max, rows)))
        index = next(i for i, orbits in enumerate(rows) if number in orbits)
        scheme, number = ("graphlet", index) if scheme == "orca" else ("bmotif", index + 1)
    if scheme == "graphlet":
        return read_name(graphlet_name(number))
    if scheme == "bmotif":
        return bmotif_outline(number, SIDES)
    sizes = _GUESSED_SIZES if scheme == "mfinder" else (int(scheme[-1]),)
    found = [outline for size in sizes if (outline := _mfinder(number, size))]
    if not found:
        of_size = f" of {sizes[0]} vertices" * (len(sizes) == 1)
        raise SubconfError(f"mfinder gives no motif{of_size} the number {number}")
    if len(found) > 1:
        names = " or ".join(f"'mfinder-{outline.order}-{number}'" for outline in found)
        raise SubconfError(f"mfinder gives {number} to motifs of several sizes; say {names}")
    return found[0]


def _mfinder(number: int, size: int) -> Outline | None:
    """The motif, if no other order of its vertices gives a smaller number, as in mfinder."""
    with suppress(SubconfError):
        outline = mfinder_outline(number, size)
        orders = permutations(range(size))
        if all(sum(1 << at[u] * size + at[v] for u, v in outline.edges) >= number for at in orders):
            return outline
    return None
