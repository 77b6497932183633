"""The motif numbers of mfinder, ORCA and bmotif, against published values and ORCA itself."""

import numpy as np
import pytest

import subconf as sc
from subconf.motifs import published_numbers as numbers
from subconf.motifs.decomposition import count_by_decomposition
from subconf.motifs.host import Host
from subconf.motifs.numbers import meant_atom, meant_orbit

as_atom = sc.atoms.as_atom
SIDES = (0, 1)


def reversed_positions(atom):
    last = atom.order - 1
    edges = [(last - u, last - v) for u, v in atom.edges]
    return sc.Atom(edges, atom.directed, atom.vertex_labels and atom.vertex_labels[::-1])


def orbit_named(name):
    return as_atom(name), meant_orbit(name)


def test_mfinder_numbers_are_the_published_ones():
    triads = sorted(map(numbers.mfinder_number, sc.atoms.connected(3, True)))
    assert triads == [6, 12, 14, 36, 38, 46, 74, 78, 98, 102, 108, 110, 238]
    known = {"021D": 6, "021U": 36, "030T": 38, "030C": 98, "bi-fan": 204, "bi-parallel": 904}
    known |= {"path-3": 78, "triangle": 238}
    assert {name: numbers.mfinder_number(as_atom(name)) for name in known} == known
    assert as_atom("mfinder-3-38").name == "feed-forward-loop"


@pytest.mark.parametrize(("size", "directed"), [(2, True), (4, True), (5, False)])
def test_mfinder_numbers_read_back(size, directed):
    for atom in sc.atoms.connected(size, directed):
        assert meant_atom(f"mfinder-{numbers.mfinder_number(atom)}", size, directed) == atom


def test_the_largest_mfinder_number_is_exact():
    diagonal = sum(1 << 9 * i for i in range(8))
    assert numbers.mfinder_number(as_atom("clique-8")) == 2**64 - 1 - diagonal


def test_orbit_numbers_equal_orca():
    orca = pytest.importorskip("orca")
    for size, first in ((2, 0), (3, 1), (4, 4), (5, 15)):
        for atom in map(reversed_positions, sc.atoms.connected(size)):
            counts = np.array(orca.orca_nodes(np.array(atom.edges, np.int64), 5, graphlet_size=5))
            theirs = [first + counts[orbit[0], first:].argmax() for orbit in atom.orbits]
            assert numbers.orca_orbit_numbers(atom) == tuple(theirs)


def test_graphlets_and_their_orbits_read_back():
    assert [numbers.orca_number(as_atom(f"graphlet-{i}")) for i in range(30)] == list(range(30))
    found = [orbit_named(f"orca-{i}") for i in range(73)]
    assert [numbers.orca_orbit_numbers(atom)[orbit] for atom, orbit in found] == list(range(73))
    graphlets = [numbers.orca_number(atom) for atom, _ in found]
    assert graphlets == sorted(graphlets)


def test_bmotif_has_every_bipartite_motif_once():
    for size, n_motifs in ((2, 1), (3, 2), (4, 4), (5, 10), (6, 27)):
        every = {
            atom.labelled([SIDES[sides >> i & 1] for i in range(size)])
            for atom in sc.atoms.connected(size)
            for sides in range(2**size)
            if all((sides >> u ^ sides >> v) & 1 for u, v in atom.edges)
        }
        listed = numbers.bipartite_motifs(size, SIDES)
        assert len(listed) == n_motifs and set(listed) == every


def test_bmotif_numbers_read_back():
    for number in range(1, 45):
        atom = reversed_positions(as_atom(f"bmotif-{number}"))
        assert numbers.bmotif_number(atom, SIDES) == number
        for orbit, position in zip(
            atom.orbits, numbers.bmotif_position_numbers(atom, SIDES), strict=True
        ):
            listed, index = orbit_named(f"bmotif-position-{position}")
            assert atom.positions_in(listed)[orbit[0]] in listed.orbits[index]
    motifs = [as_atom(f"bmotif-position-{position}") for position in range(1, 149)]
    order = [numbers.bmotif_number(atom, SIDES) for atom in motifs]
    assert order == sorted(order)


def test_positions_equal_those_in_the_tests_of_bmotif():
    """bmotif lists these counts for the rows and then the columns of its motif 5."""
    graph, labels = sc.Graph([(0, 2), (0, 3), (1, 3)]), np.repeat(SIDES, 2)
    published = ["0012", "2100", "0011", "1000", "0001", "1100"]
    published += ["0000", "0000", "0010", "0001", "0100", "1000"]
    for position, expected in enumerate(published, 1):
        atom, orbit = orbit_named(f"bmotif-position-{position}")
        counts = count_by_decomposition(Host(graph), [atom], True, True, labels, 1)
        assert "".join(map(str, counts[:, orbit])) == expected


def test_other_atoms_have_no_number():
    others = ["edge[a,b]", "cycle-9", sc.Atom([(0, 1), (2, 3)]), sc.Atom([(0, 0), (0, 1)])]
    for atom in map(as_atom, [*others, "0-1-2"]):
        assert numbers.mfinder_number(atom) is None
        assert numbers.orca_number(atom) is numbers.orca_orbit_numbers(atom) is None
        assert numbers.bmotif_number(atom, SIDES) is None
        assert numbers.bmotif_position_numbers(atom, SIDES) is None


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("mfinder-4-38", "no motif of 4 vertices"),  # It has a loop.
        ("mfinder-4-6", "no motif of 4 vertices"),  # It is not connected.
        ("mfinder-3-904", "no motif of 3 vertices"),
        ("graphlet-30", "from 0 to 29"),
        ("orca-73", "from 0 to 72"),
        ("bmotif-0", "at least 1"),
        ("bmotif-position-149", "from 1 to 148"),
    ],
)
def test_a_wrong_number_is_refused(name, message):
    with pytest.raises(sc.SubconfError, match=message):
        as_atom(name)


WEB = (np.random.default_rng(3).random((7, 9)) < 0.5).astype(int)


@pytest.mark.slow
def test_bmotif_is_all_44_motifs_under_the_names_that_a_census_gives_them():
    census = {}
    for size in range(2, 7):
        census |= sc.count_motifs(WEB, size, labels="bipartite").to_dict()
    counts = sc.count_motifs(WEB, atoms="bmotif").to_dict()
    assert len(counts) == 44 and {name: n for name, n in counts.items() if n} == census


def test_bmotif_names_imply_the_sides():
    assert len(sc.find_copies(WEB, "bmotif-1")) == WEB.sum()
    with pytest.raises(sc.SubconfError, match="44 motifs"):
        sc.find_copies(WEB, "bmotif")
    with pytest.raises(sc.SubconfError, match="odd cycle"):
        sc.count_motifs(sc.Graph([(0, 1), (1, 2), (0, 2)]), atoms="bmotif-1")


@pytest.mark.slow
def test_a_figure_has_every_given_atom_in_order_with_its_number(tmp_path):
    figure = sc.count_motifs(WEB, atoms="bmotif").plot(tmp_path / "web.svg")
    firsts = [text.get_text().split("\n")[0] for text in figure.texts]
    assert [x for x in firsts if x.startswith("bmotif")] == [f"bmotif-{i}" for i in range(1, 45)]


def test_a_test_of_bmotif_names_keeps_the_sides_that_they_imply():
    ring = sc.Graph([(v, (v + step) % 12) for v in range(0, 12, 2) for step in (1, 3, 7)])
    row = sc.compare(ring, "degrees", atoms="bmotif-1", samples=20, rng=1)["bmotif-1"]
    assert row.observed == row.mean == 18
