"""The numbers by which other programs know motifs, and the outlines that they stand for.

`subconf.motifs.published_numbers` has the same for atoms, in both directions.
"""

from __future__ import annotations

from collections.abc import Sequence

from subconf._core.runtime import whole_number
from subconf.errors import SubconfError
from subconf.structure.connectedness import is_connected
from subconf.structure.outline import Label, Outline

MAX_MFINDER_SIZE = 8

# The graphlets, in the order of their numbers. Each has its name here, and the number that ORCA
# gives to the orbit of each of its positions.
GRAPHLETS: tuple[tuple[str, tuple[int, ...]], ...] = (
    ("edge", (0, 0)),  # 0
    ("path-3", (1, 2, 1)),  # 1
    ("triangle", (3, 3, 3)),  # 2
    ("path-4", (4, 5, 5, 4)),  # 3
    ("star-4", (7, 6, 6, 6)),  # 4
    ("cycle-4", (8, 8, 8, 8)),  # 5
    ("paw", (11, 10, 10, 9)),  # 6
    ("diamond", (13, 13, 12, 12)),  # 7
    ("clique-4", (14, 14, 14, 14)),  # 8
    ("path-5", (15, 16, 17, 16, 15)),  # 9
    ("fork", (21, 19, 19, 20, 18)),  # 10
    ("star-5", (23, 22, 22, 22, 22)),  # 11
    ("bull", (26, 26, 25, 24, 24)),  # 12
    ("tadpole", (30, 29, 29, 28, 27)),  # 13
    ("cricket", (33, 32, 32, 31, 31)),  # 14
    ("cycle-5", (34, 34, 34, 34, 34)),  # 15
    ("banner", (38, 37, 36, 37, 35)),  # 16
    ("dart", (42, 41, 40, 40, 39)),  # 17
    ("bowtie", (44, 43, 43, 43, 43)),  # 18
    ("kite", (48, 48, 47, 46, 45)),  # 19
    ("biclique-2-3", (50, 50, 49, 49, 49)),  # 20
    ("house", (53, 53, 51, 51, 52)),  # 21
    ("book", (55, 55, 54, 54, 54)),  # 22
    ("lollipop", (58, 57, 57, 57, 56)),  # 23
    ("gem", (61, 59, 60, 60, 59)),  # 24
    ("bridged-diamond", (64, 64, 63, 63, 62)),  # 25
    ("capped-clique", (67, 67, 66, 66, 65)),  # 26
    ("wheel", (69, 68, 68, 68, 68)),  # 27
    ("bipyramid", (71, 71, 71, 70, 70)),  # 28
    ("clique-5", (72, 72, 72, 72, 72)),  # 29
)

# bmotif's motifs, in the order of their numbers. Each has the rows of its biadjacency matrix, and
# then bmotif's number for the position of each row and of each column.
BMOTIFS: tuple[tuple[str, tuple[int, ...]], ...] = (
    ("1", (2, 1)),  # 1
    ("11", (4, 3, 3)),  # 2
    ("1 1", (6, 6, 5)),  # 3
    ("1 1 1", (8, 8, 8, 7)),  # 4
    ("01 11", (11, 12, 9, 10)),  # 5
    ("11 11", (14, 14, 13, 13)),  # 6
    ("111", (16, 15, 15, 15)),  # 7
    ("1 1 1 1", (18, 18, 18, 18, 17)),  # 8
    ("01 01 11", (21, 21, 22, 19, 20)),  # 9
    ("10 01 11", (24, 24, 25, 23, 23)),  # 10
    ("01 11 11", (28, 29, 29, 26, 27)),  # 11
    ("11 11 11", (31, 31, 31, 30, 30)),  # 12
    ("001 111", (34, 35, 32, 32, 33)),  # 13
    ("101 011", (38, 38, 36, 36, 37)),  # 14
    ("011 111", (41, 42, 39, 40, 40)),  # 15
    ("111 111", (44, 44, 43, 43, 43)),  # 16
    ("1111", (46, 45, 45, 45, 45)),  # 17
    ("1 1 1 1 1", (48, 48, 48, 48, 48, 47)),  # 18
    ("01 01 01 11", (51, 51, 51, 52, 49, 50)),  # 19
    ("10 01 01 11", (55, 56, 56, 57, 53, 54)),  # 20
    ("01 01 11 11", (60, 60, 61, 61, 58, 59)),  # 21
    ("10 01 11 11", (63, 63, 64, 64, 62, 62)),  # 22
    ("01 11 11 11", (67, 68, 68, 68, 65, 66)),  # 23
    ("11 11 11 11", (70, 70, 70, 70, 69, 69)),  # 24
    ("001 001 111", (73, 73, 74, 71, 71, 72)),  # 25
    ("111 100 010", (77, 78, 78, 75, 75, 76)),  # 26
    ("110 101 100", (81, 81, 82, 79, 80, 80)),  # 27
    ("010 101 011", (86, 87, 88, 83, 84, 85)),  # 28
    ("001 011 111", (92, 93, 94, 89, 90, 91)),  # 29
    ("101 011 011", (98, 99, 99, 95, 96, 97)),  # 30
    ("011 011 111", (102, 102, 103, 100, 101, 101)),  # 31
    ("100 011 111", (106, 107, 108, 104, 105, 105)),  # 32
    ("001 111 111", (111, 112, 112, 109, 109, 110)),  # 33
    ("011 110 101", (114, 114, 114, 113, 113, 113)),  # 34
    ("101 011 111", (117, 117, 118, 115, 115, 116)),  # 35
    ("011 111 111", (121, 122, 122, 119, 120, 120)),  # 36
    ("111 111 111", (124, 124, 124, 123, 123, 123)),  # 37
    ("0001 1111", (127, 128, 125, 125, 125, 126)),  # 38
    ("1001 0111", (132, 133, 129, 130, 130, 131)),  # 39
    ("0011 1111", (136, 137, 134, 134, 135, 135)),  # 40
    ("0111 1011", (140, 140, 138, 138, 139, 139)),  # 41
    ("0111 1111", (143, 144, 141, 142, 142, 142)),  # 42
    ("1111 1111", (146, 146, 145, 145, 145, 145)),  # 43
    ("11111", (148, 147, 147, 147, 147, 147)),  # 44
)


def checked_number(number: object, what: str, first: int, last: int) -> int:
    """Return one of the numbers from `first` to `last`, or refuse anything else."""
    checked = whole_number(number, f"the number of {what}", first)
    if checked > last:
        raise SubconfError(f"the number of {what} is from {first} to {last}, not {checked}")
    return checked


def graphlet_name(number: int) -> str:
    """The name of the graphlet that has this number."""
    return GRAPHLETS[checked_number(number, "a graphlet", 0, len(GRAPHLETS) - 1)][0]


def bmotif_outline(number: int, sides: Sequence[Label]) -> Outline:
    """One of bmotif's motifs. Its rows come first, and `sides` labels the rows and the columns."""
    rows = BMOTIFS[checked_number(number, "a motif in bmotif", 1, len(BMOTIFS)) - 1][0].split()
    if len(sides) != 2 or sides[0] == sides[1]:
        raise SubconfError(f"the sides must be two different labels, not {sides!r}")
    edges = tuple(
        (i, j) for i, row in enumerate(rows) for j, cell in enumerate(row, len(rows)) if cell == "1"
    )
    labels = (sides[0],) * len(rows) + (sides[1],) * len(rows[0])
    return Outline(edges, len(labels), False, labels)


def mfinder_outline(number: int, size: int) -> Outline:
    """The motif of `size` vertices that has an arc from i to j if bit ``i * size + j`` is set."""
    size = checked_number(size, "vertices of a motif in mfinder", 2, MAX_MFINDER_SIZE)
    number = checked_number(number, f"a motif of {size} vertices in mfinder", 1, 2**size**2 - 1)
    arcs = [divmod(bit, size) for bit in range(size**2) if number >> bit & 1]
    if not is_connected(Outline(tuple(arcs), size)) or any(i == j for i, j in arcs):
        fault = "has a loop" if any(i == j for i, j in arcs) else "is not connected"
        raise SubconfError(
            f"mfinder has no motif {number} of {size} vertices: that graph {fault}; check the size"
        )
    return Outline(tuple(arcs), size, True)
