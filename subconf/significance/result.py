"""The result of a comparison, in the forms that people and programs read."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from subconf.errors import SubconfError
from subconf.io.streams import PathLike
from subconf.motifs.counts import narrowed
from subconf.motifs.method_choice import Motifs, UnknownMotif
from subconf.motifs.motif_list import AbsentMotif
from subconf.motifs.tables import ALWAYS_LISTED, listed_edges, spelled, write_csv
from subconf.significance.calibration import Test
from subconf.significance.report import NullDescription, Report
from subconf.significance.row import Row
from subconf.significance.scores import scores
from subconf.structure.arrays import frozen
from subconf.structure.atom import Atom
from subconf.structure.catalogue import AtomLike, standard_form

if TYPE_CHECKING:
    from matplotlib.figure import Figure

__all__ = ["Comparison"]

_NUMBERS = ("observed", "mean", "sd", "z", "p_value", "q_value", "profile")
_TEST_NUMBERS = ("test_mean", "test_sd", "test_z")


class Comparison(Mapping[str, Row]):
    """The result of `compare`: a mapping from each motif's or statistic's name to its `Row`.

    An atom finds its row too, as does a published number such as ``"mfinder-38"``. Where only the
    motifs that occur in the network or in a sample are listed, any other has a row of zeros.
    Printing the result shows a table.

    Attributes
    ----------
    null : str
        The null's name.
    kept : str
        A sentence that says what the samples keep of the network.
    model : Model or None
        What the samples were drawn from; None if a function or a list gave them.
    mixing : Mixing or None
        How long the samples' Markov chains ran, and what showed that to be enough. Unless
        ``mixing.shown``, the rows have no z-scores. It is None if the null has no chain.
    alternative : str
        "two-sided", "greater" or "less".
    n_samples : int
        The number of samples.
    induced : bool or None
        Whether only induced copies were counted; None for a statistic.

    Examples
    --------
    >>> import networkx as nx
    >>> import subconf as sc
    >>> result = sc.compare(nx.caveman_graph(9, 4), samples=99, rng=1)
    >>> list(result), result["triangle"].observed, result["triangle"].verdict
    (['path-3', 'triangle'], 36, 'more')
    """

    def __init__(
        self,
        names: list[str],
        values: NDArray[Any],
        test: Test | None,
        motifs: Motifs | None,
        null: NullDescription,
        alternative: str,
        intensity: bool = False,
    ) -> None:
        self.model, self.null, self.kept, self._chains, self._test_chains, self._misfit, _ = null
        self.mixing = self._chains.mixing or self._test_chains.mixing
        self.alternative, self._test, self._intensity = alternative, test, intensity
        self.n_samples, self._motifs = len(values) - 1, motifs
        self.induced = None if motifs is None else motifs.induced
        atoms = [None] * len(names) if motifs is None else motifs.atoms
        rows = self._scored(names, atoms, values, None if test is None else test.values)
        self._rows = dict(zip(names, rows, strict=True))
        self._report = Report(rows, motifs, null, test, self.n_samples, alternative, intensity)

    def _scored(
        self,
        names: list[str],
        atoms: Iterable[Atom | None],
        values: NDArray[Any],
        test: NDArray[Any] | None,
    ) -> list[Row]:
        columns = scores(values, self.alternative, test)
        withheld = ["z", "profile"] * (bool(self._misfit) or not self._chains.mixed)
        for key in withheld + ["test_z"] * (not self._test_chains.mixed):
            columns[key] = np.full(len(names), np.nan)
        scored = {key: column.tolist() for key, column in columns.items()}
        samples = _samples(values)
        test_samples = samples if test is None else _samples(test)
        return [
            Row(
                name,
                atom,
                values.item(0, i),
                samples=samples[i],
                test_samples=test_samples[i],
                **{key: column[i] for key, column in scored.items()},
            )
            for i, (name, atom) in enumerate(zip(names, atoms, strict=True))
        ]

    def __getitem__(self, key: AtomLike | int) -> Row:
        try:
            return self._listed_row(key)
        except AbsentMotif as absent:
            zeros = np.zeros((1 + self.n_samples, 1), float if self._intensity else np.int64)
            test = None if self._test is None else zeros
            return self._scored([absent.atom.name], [absent.atom], zeros, test)[0]

    def __contains__(self, key: Any) -> bool:
        try:
            self._listed_row(key)
        except UnknownMotif:
            return False
        return True

    def _listed_row(self, key: Any) -> Row:
        name = str(key) if isinstance(key, int | np.integer) else key
        if isinstance(name, str) and name in self._rows:
            return self._rows[name]
        if self._motifs is not None:
            return self._rows[self._motifs.atoms[self._motifs.find(key)[0]].name]
        if isinstance(name, Atom):
            return self[standard_form(name).name]
        if name == "statistic" and len(self) == 1:
            return next(iter(self._rows.values()))
        raise UnknownMotif(
            f"the statistic has no entry {name!r}; its first is {next(iter(self))!r}"
        )

    def __iter__(self) -> Iterator[str]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Comparison):
            return False
        unnamed = {"null": None}  # "auto" is the same null as the one that it chooses.
        return self.to_dict() | unnamed == other.to_dict() | unnamed

    @property
    def significant(self) -> list[str]:
        """The names of the rows that have a verdict, from the most extreme."""
        return [row.name for row in self._report.significant]

    def to_dict(self) -> dict[str, Any]:
        """Give the whole result in the types that JSON can hold.

        Returns
        -------
        dict
            The null and the options, and under "motifs" each row with its samples. A score that is
            undefined is None.

        Examples
        --------
        >>> import subconf as sc
        >>> result = sc.compare(sc.Graph([(0, 1), (0, 2), (1, 2), (2, 3)]), samples=9)
        >>> result.to_dict()["motifs"]["triangle"]["observed"]
        1
        """
        published = self._report.published(self.values())
        rows = {
            row.name: {
                **_numbers(row, _NUMBERS + self._test_numbers),
                "verdict": row.verdict,
                "edges": row.atom and [list(edge) for edge in listed_edges(row.atom)],
                **{scheme: own[i] for scheme, own in published.items()},
                "samples": row.samples.tolist(),
                **({"test_samples": row.test_samples.tolist()} if self._test else {}),
            }
            for i, row in enumerate(self.values())
        }
        return {
            "null": self.null,
            "kept": self.kept,
            "mixing": self.mixing and asdict(self.mixing),
            "samples": self.n_samples,
            "alternative": self.alternative,
            "induced": self.induced,
            "intensity": self._intensity,
            "motifs": rows,
        }

    def to_json(self) -> str:
        """Give the whole result as JSON.

        Returns
        -------
        str
            What `to_dict` gives, as text.

        Examples
        --------
        >>> import subconf as sc
        >>> result = sc.compare(sc.Graph([(0, 1), (0, 2), (1, 2), (2, 3)]), samples=9)
        >>> result.to_json()[:15]
        '{"null": "auto"'
        """
        return json.dumps(self.to_dict())

    def to_csv(self, path: PathLike) -> None:
        """Write a table with a line for each row.

        Parameters
        ----------
        path : str or path
            The file to write; ``-`` is standard output.

        Examples
        --------
        >>> import subconf as sc
        >>> result = sc.compare(sc.Graph([(0, 1), (0, 2), (1, 2), (2, 3)]), samples=9)
        >>> result.to_csv("motifs.csv")  # doctest: +SKIP
        """
        published = self._report.published(self.values())
        rows = (
            [
                row.name,
                *_numbers(row, _NUMBERS).values(),
                row.verdict,
                spelled(row.atom),
                *_numbers(row, self._test_numbers).values(),
                *(own[i] for own in published.values()),
            ]
            for i, row in enumerate(self.values())
        )
        headings = [
            self._report.kind,
            *_NUMBERS,
            "verdict",
            "edges",
            *self._test_numbers,
            *published,
        ]
        write_csv(path, headings, rows)

    def to_pandas(self, samples: bool = False) -> Any:
        """Give the scores, or the samples' values, as a DataFrame.

        Parameters
        ----------
        samples : bool, default False
            Give a row for each sample and a column for each motif, in place of the scores.

        Returns
        -------
        pandas.DataFrame
            By default it has a row for each motif, and a column for each field of a row.

        Examples
        --------
        >>> import subconf as sc
        >>> result = sc.compare(sc.Graph([(0, 1), (0, 2), (1, 2), (2, 3)]), samples=9)
        >>> result.to_pandas()["observed"].to_dict()
        {'path-3': 2, 'triangle': 1}
        """
        import pandas as pd

        if samples:
            return pd.DataFrame({row.name: row.samples for row in self.values()})
        keys = (*_NUMBERS, "verdict", *self._test_numbers)
        columns = {key: [getattr(row, key) for row in self.values()] for key in keys}
        if self._motifs is not None:
            columns["edges"] = [list(listed_edges(atom)) for atom in self._motifs.atoms]
        for scheme, own in self._report.published(self.values()).items():
            columns[scheme] = pd.array(own, "UInt64") if None in own else own
        return pd.DataFrame(columns, pd.Index(list(self), name=self._report.kind))

    def plot(
        self,
        path: PathLike | None = None,
        *,
        motifs: Iterable[AtomLike] | None = None,
        caption: bool = True,
    ) -> Figure:
        """Draw each motif beside its null distribution and its observed value.

        Parameters
        ----------
        path : str or path, optional
            Save the figure there, in the format of the suffix. Otherwise pyplot shows it.
        motifs : list of Atom or of names, optional
            Draw these, in this order. By default those of the table, or its first 21 motifs.
            The attribute `significant` lists those that have a verdict.
        caption : bool, default True
            Say under the figure how the test was made.

        Returns
        -------
        matplotlib.figure.Figure
            The figure, with one axes for each motif.

        Examples
        --------
        >>> import subconf as sc
        >>> result = sc.compare(sc.Graph([(0, 1), (0, 2), (1, 2), (2, 3)]), samples=9)
        >>> result.plot("motifs.pdf")  # doctest: +SKIP
        """
        from subconf.significance.figure import draw

        if motifs is None:
            rows, note = self._report.listed()
            if self._motifs is not None and len(rows) > ALWAYS_LISTED:  # As many as fit a page.
                note = f"The {ALWAYS_LISTED} most extreme of {len(rows):,} motifs that occur."
                rows = rows[:ALWAYS_LISTED]
        else:
            chosen = [motifs] if isinstance(motifs, Atom | str) else motifs
            rows, note = [self[motif] for motif in chosen], ""
        if not rows:
            why = "occurs" if motifs is None else "is chosen"
            raise SubconfError(f"no motif {why}, so there is none to draw")
        published = self._report.published(rows).items()
        numbers = [
            next((f"{scheme} {own[i]}" for scheme, own in published if own[i] is not None), "")
            for i in range(len(rows))
        ]
        return draw(rows, numbers, " ".join([*self._report.caption, note]) * caption, path)

    @property
    def _test_numbers(self) -> tuple[str, ...]:
        """The columns that exports have only if they differ from the null's own."""
        return _TEST_NUMBERS if self._test else ()

    def __repr__(self) -> str:
        return self._report.table().text()

    def _repr_html_(self) -> str:
        return self._report.table().html()


def _numbers(row: Row, keys: tuple[str, ...]) -> dict[str, float | None]:
    values = {key: getattr(row, key) for key in keys}
    return {key: value if value == value else None for key, value in values.items()}


def _samples(values: NDArray[Any]) -> list[NDArray[Any]]:
    return [frozen(_native(column)) for column in values[1:].T]


def _native(values: NDArray[Any]) -> NDArray[Any]:
    """Python's numbers as NumPy's, where those hold them exactly."""
    if values.dtype == object and any(isinstance(value, float) for value in values):
        return values.astype(np.float64)
    return values if values.dtype.kind == "f" else narrowed(values)
