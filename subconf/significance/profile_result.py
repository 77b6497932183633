"""The significance profiles of several networks, their correlations and their families."""

from __future__ import annotations

import json
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from subconf.errors import SubconfError, counted
from subconf.io.streams import PathLike
from subconf.io.tables.text import printable
from subconf.motifs.overview import MOST_ROWS
from subconf.motifs.tables import Table, write_csv
from subconf.significance.result import Comparison
from subconf.significance.row import finite_z
from subconf.significance.scores import of_unit_length
from subconf.structure.atom import Atom

if TYPE_CHECKING:
    from matplotlib.figure import Figure

__all__ = ["Profiles"]

LEAST_CORRELATION = 0.7  # Two groups whose profiles correlate this well on average are one family.
_MOST_DRAWN, _MOST_COLUMNS = 21, 8  # The motifs in a figure, and the networks in a table of scores.


class Profiles:
    """The result of `compare_networks`. Printing it shows the profiles and their correlations.

    Attributes
    ----------
    networks, motifs : list of str
        The names of the networks, and of the motifs.
    profiles : ndarray, shape (n_networks, n_motifs)
        Each network's z-scores, divided by their length. None is NaN: a motif whose count never
        varies in the samples has 0 if the network has that count too. Otherwise it is scored as if
        one sample had differed by 1.
    correlations : ndarray, shape (n_networks, n_networks)
        Pearson's correlation of each two profiles. A flat profile has 0 with every other.
    comparisons : dict
        Each network's `Comparison`, by its name.

    Examples
    --------
    >>> import networkx as nx
    >>> import subconf as sc
    >>> pair = {"karate": nx.karate_club_graph(), "caves": nx.connected_caveman_graph(8, 5)}
    >>> sc.compare_networks(pair, size=4, samples=99, rng=1).profiles.shape
    (2, 6)
    """

    def __init__(self, comparisons: dict[str, Comparison]) -> None:
        self.comparisons, self.networks = comparisons, list(comparisons)
        # A coloured motif's name may depend on the network's other colours, so atoms are matched.
        listed = [[row.atom for row in own.values() if row.atom] for own in comparisons.values()]
        column: dict[Atom, int] = {}
        places = [[column.setdefault(atom, len(column)) for atom in own] for own in listed]
        self._atoms, self.motifs = list(column), [atom.name for atom in column]
        self.profiles = np.zeros((len(comparisons), len(column)))
        for line, at, own in zip(self.profiles, places, comparisons.values(), strict=True):
            line[at] = of_unit_length(np.array(list(map(finite_z, own.values()))))
        centred = self.profiles - self.profiles.sum(axis=1, keepdims=True) / max(len(column), 1)
        units = np.array([of_unit_length(line.round(12)) for line in centred])
        self.correlations = (units @ units.T).clip(-1, 1)
        np.fill_diagonal(self.correlations, 1)

    def families(self, least: float = LEAST_CORRELATION) -> list[list[str]]:
        """Group the networks whose profiles are alike, by clustering with average linkage.

        Parameters
        ----------
        least : float, default 0.7
            Two groups are joined if the mean correlation between them is at least this.

        Returns
        -------
        list of list of str
            The names in each family. Similar families and similar networks stand side by side.

        Examples
        --------
        >>> import networkx as nx
        >>> import subconf as sc
        >>> caves = {f"{n} caves": nx.connected_caveman_graph(n, 5) for n in (8, 9)}
        >>> sc.compare_networks(caves, size=4, samples=99, rng=1).families()
        [['8 caves', '9 caves']]
        """
        from scipy.cluster.hierarchy import fcluster, leaves_list, linkage

        if not isinstance(least, Real) or not -1 <= least <= 1:
            raise SubconfError(f"least is a correlation, from -1 to 1, not {least!r}")
        distances = 1 - self.correlations[np.triu_indices(len(self.networks), 1)]
        tree = linkage(distances, "average", optimal_ordering=True)
        family = fcluster(tree, 1 - least, "distance")
        groups: dict[int, list[str]] = {}
        for i in leaves_list(tree):
            groups.setdefault(family[i], []).append(self.networks[i])
        return list(groups.values())

    def to_dict(self) -> dict[str, Any]:
        """Give the profiles, their correlations and the families in the types that JSON can hold.

        Returns
        -------
        dict
            "profiles" and "correlations" have a mapping for each network, and "kept" a sentence.

        Examples
        --------
        >>> import networkx as nx
        >>> import subconf as sc
        >>> result = sc.compare_networks({n: nx.path_graph(n) for n in (2, 3)}, samples=9)
        >>> result.to_dict()["profiles"]["3"]
        {'path-3': 0.0, 'triangle': 0.0}
        """

        def by_name(table: NDArray[np.float64], columns: list[str]) -> dict[str, Any]:
            lines = zip(self.networks, table.tolist(), strict=True)
            return {name: dict(zip(columns, line, strict=True)) for name, line in lines}

        return {
            "kept": {name: own.kept for name, own in self.comparisons.items()},
            "profiles": by_name(self.profiles, self.motifs),
            "correlations": by_name(self.correlations, self.networks),
            "families": self.families(),
        }

    def to_json(self) -> str:
        """Give what `to_dict` does as JSON.

        Returns
        -------
        str
            The text.

        Examples
        --------
        >>> import networkx as nx
        >>> import subconf as sc
        >>> sc.compare_networks({n: nx.path_graph(n) for n in (2, 3)}, samples=9).to_json()[:7]
        '{"kept"'
        """
        return json.dumps(self.to_dict())

    def to_csv(self, path: PathLike) -> None:
        """Write the profiles, with a line for each motif and a column for each network.

        Parameters
        ----------
        path : str or path
            The file to write; ``-`` is standard output.

        Examples
        --------
        >>> import networkx as nx
        >>> import subconf as sc
        >>> result = sc.compare_networks({n: nx.path_graph(n) for n in (2, 3)}, samples=9)
        >>> result.to_csv("profiles.csv")  # doctest: +SKIP
        """
        lines = zip(self.motifs, self.profiles.T.tolist(), strict=True)
        write_csv(path, ["motif", *self.networks], ([name, *line] for name, line in lines))

    def to_pandas(self, correlations: bool = False) -> Any:
        """Give the profiles, or their correlations, as a DataFrame.

        Parameters
        ----------
        correlations : bool, default False
            Give a row for each network, in place of one for each motif.

        Returns
        -------
        pandas.DataFrame
            It has a column for each network.

        Examples
        --------
        >>> import networkx as nx
        >>> import subconf as sc
        >>> result = sc.compare_networks({n: nx.path_graph(n) for n in (2, 3, 4)}, samples=9)
        >>> result.to_pandas().shape, result.to_pandas(correlations=True).shape
        ((2, 3), (3, 3))
        """
        import pandas as pd

        if correlations:
            return pd.DataFrame(self.correlations, self.networks, self.networks)
        return pd.DataFrame(self.profiles.T, pd.Index(self.motifs, name="motif"), self.networks)

    def plot(self, path: PathLike | None = None, *, least: float = LEAST_CORRELATION) -> Figure:
        """Draw the profiles of each family together, beside the matrix of their correlations.

        Past 21 motifs, those that score highest are drawn.

        Parameters
        ----------
        path : str or path, optional
            Save the figure there, in the format of the suffix. Otherwise pyplot shows it.
        least : float, default 0.7
            The correlation that makes a family, as for `families`.

        Returns
        -------
        matplotlib.figure.Figure
            The figure.

        Examples
        --------
        >>> import networkx as nx
        >>> import subconf as sc
        >>> result = sc.compare_networks({n: nx.path_graph(n) for n in (2, 3)}, samples=9)
        >>> result.plot("families.pdf")  # doctest: +SKIP
        """
        from subconf.significance.profile_figure import draw

        if not self.motifs:
            raise SubconfError("no motif occurs, so there is none to draw")
        shown, note = self._strongest(_MOST_DRAWN)
        families = [list(map(self.networks.index, own)) for own in self.families(least)]
        atoms = [self._atoms[i] for i in shown]
        caption = " ".join([*self._notes, f"Families correlate by at least {least:g}.", note])
        profiles = self.profiles[:, shown]
        return draw(self.networks, families, atoms, profiles, self.correlations, caption, path)

    def _strongest(self, most: int) -> tuple[list[int], str]:
        """The motifs to show, in their own order, and a note if some are left out."""
        order = np.argsort(-(self.profiles**2).sum(axis=0), kind="stable")
        note = f"Shown: the {most} of {len(order):,} motifs that score highest."
        return sorted(order[:most].tolist()), note * (len(order) > most)

    @property
    def _notes(self) -> list[str]:
        first = next(iter(self.comparisons.values()))
        notes = [
            f"Each profile has the z-scores against {first.n_samples:,} samples of the null "
            f"'{first.null}', scaled to length 1."
        ]
        if len(self.motifs) < 3:
            few = counted(len(self.motifs), "motif")
            notes.append(f"With {few}, a correlation is only a sign; larger motifs tell more.")
        return notes

    def _tables(self) -> list[Table]:
        families = self.families()
        order = [self.networks.index(name) for own in families for name in own]
        family = [str(i) for i, own in enumerate(families, 1) for _ in own]
        numbered = [f"{i} {self.networks[at]}" for i, at in enumerate(order, 1)]
        numbers = [str(i) for i in range(1, len(order) + 1)]
        few = len(order) <= _MOST_COLUMNS
        headings = [printable(self.networks[at]) for at in order] if few else numbers
        shown, note = self._strongest(MOST_ROWS)
        lines = [[self.motifs[i], *map(_signed, self.profiles[order, i])] for i in shown]
        atoms = [self._atoms[i] for i in shown]
        published = next(iter(self.comparisons.values()))._report.published_text(atoms)
        pairs = [
            [name, own, *map(_signed, self.correlations[at, order])]
            for name, own, at in zip(numbered, family, order, strict=True)
        ]
        rule = f"A family's profiles correlate by at least {LEAST_CORRELATION} on average."
        return [
            Table(["motif", *headings], lines, atoms, [*self._notes, note], published),
            Table(["correlation", "family", *numbers], pairs, [None] * len(pairs), [rule]),
        ]

    def __repr__(self) -> str:
        return "\n\n".join(table.text() for table in self._tables())

    def _repr_html_(self) -> str:
        return "".join(table.html() for table in self._tables())


def _signed(value: float) -> str:
    return f"{value:+z.2f}" if value else "0"
