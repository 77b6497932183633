"""The table of a comparison, and the sentences that say how to read it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from subconf.ensembles.base import Model
from subconf.errors import counted
from subconf.motifs.method_choice import Motifs
from subconf.motifs.numbers import motif_numbers
from subconf.motifs.overview import MOST_ROWS
from subconf.motifs.tables import ALWAYS_LISTED, Table, amount
from subconf.significance.calibration import Test
from subconf.significance.row import LEVEL, Row, finite_z, z_text
from subconf.significance.sampling import Chains
from subconf.structure.atom import Atom


class NullDescription(NamedTuple):
    """A null's model, what a report calls it, and the sentence that says what it keeps.

    `chains` tells how its own samples mixed, and `test_chains` how those behind the p-values did.
    `misfit` says why its own samples may miss the strengths that they should keep. `of_tournament`
    says that the network has exactly one arc between each two vertices.
    """

    model: Model | None
    title: str
    kept: str
    chains: Chains = Chains()
    test_chains: Chains = Chains()
    misfit: str = ""
    of_tournament: bool = False


@dataclass(frozen=True)
class Report:
    """The scored rows of a comparison, and how they were found."""

    rows: list[Row]
    motifs: Motifs | None
    null: NullDescription
    test: Test | None
    n_samples: int
    alternative: str
    intensity: bool

    def published(self, rows: Iterable[Row]) -> dict[str, list[int | None]]:
        """The numbers that mfinder, ORCA or bmotif gives these rows' motifs."""
        atoms = [row.atom for row in rows if row.atom]
        return {} if self.motifs is None else motif_numbers(self.motifs, atoms)

    def published_text(self, atoms: list[Atom]) -> dict[str, list[str]]:
        """The same numbers as the columns of a table."""
        found = {} if self.motifs is None else motif_numbers(self.motifs, atoms)
        return {key: ["" if x is None else str(x) for x in own] for key, own in found.items()}

    @property
    def kind(self) -> str:
        return "statistic" if self.motifs is None else "motif"

    @property
    def _fixes_pairs(self) -> bool:
        """Whether motifs of two vertices are counted, though all samples keep the pairs' kinds."""
        atoms = self.motifs.atoms if self.motifs and not self.intensity else ()
        plain = any(atom.order == 2 and not atom.vertex_labels for atom in atoms)
        return plain and getattr(self.null.model, "disjoint", False) == "dyads"

    @property
    def _fixes_all(self) -> bool:
        """Whether every sample has the network's count of every motif."""
        fixed = (not row.test_sd and row.p_value == 1 for row in self.rows)
        return self.motifs is not None and bool(self.rows) and all(fixed)

    @property
    def significant(self) -> list[Row]:
        """The rows that have a verdict, from the most extreme."""
        return sorted((row for row in self.rows if row.verdict), key=_extremity)

    @property
    def caption(self) -> list[str]:
        what = {None: "Tested", True: "Induced copies,", False: "All copies,"}[
            None if self.motifs is None else self.motifs.induced
        ]
        what = f"The intensity of {what.lower()}" if self.intensity else what
        sides = (
            self.alternative
            if self.alternative == "two-sided"
            else f"one-sided ({self.alternative})"
        )
        caption = (
            f"{what} against {self.n_samples:,} samples of the null '{self.null.title}', {sides}."
        )
        least_p = (1 + (self.alternative == "two-sided")) / (1 + self.n_samples)
        lines = [
            caption + " So few samples can show no difference." * (least_p > LEVEL),
            self.null.kept,
        ]
        if self.null.chains.mixing is not None:
            lines.append(_in_words(self.null.chains))
        if self.null.misfit:
            lines.append(f"In the null's own samples, {self.null.misfit}. So z is not given.")
        if self.test:
            lines += [
                "The null was fitted to this network, so z alone does not show significance.",
                f"The test columns, p, q and the verdict come from {self.test.samples}.",
            ]
            if self.null.test_chains not in (Chains(), self.null.chains):
                lines.append(_in_words(self.null.test_chains, "the test's z"))
        if self._fixes_pairs:
            lines.append(
                "This null fixes the count of every motif of two vertices. To test such motifs, "
                "count them alone against the null 'degrees'."
            )
        elif self._fixes_all and self.null.of_tournament:
            small = all(row.atom and row.atom.order < 4 for row in self.rows)
            lines += [
                "No count varies, as the network is a tournament: each pair has one arc, so the "
                "degrees fix these counts." + " Motifs of size=4 (--size 4) may vary." * small,
                "To test the hierarchy itself, give each arc a random direction, in Python: "
                "null=lambda rng: sc.Graph(rng.permuted(graph.edges, axis=1), directed=True).",
            ]
        elif self._fixes_all:
            lines.append(
                "No count varies in these samples. Test larger motifs, with size= (--size), or for "
                "a bipartite network those of atoms='bmotif' (--atom bmotif)."
            )
        return lines

    def listed(self, significant: bool = False) -> tuple[list[Row], str]:
        """A long list leaves out the motifs that never occur, and starts with the most extreme."""
        rows = self.rows
        if significant:
            chosen = self.significant
            return chosen, f"{len(chosen):,} of {counted(len(rows), self.kind)} got a verdict."
        if self.motifs is None or len(rows) <= ALWAYS_LISTED:
            return rows, ""
        met = [row for row in rows if row.observed or row.mean or row.test_mean] or rows[:1]
        met.sort(key=_extremity)
        absent = len(rows) - len(met)
        return met, f"{absent:,} more motifs occur in neither the network nor a sample." * (
            absent > 0
        )

    def table(self, most: int = MOST_ROWS, significant: bool = False) -> Table:
        """The rounded numbers that the terminal and the notebook show, for the `most` extreme."""
        rows, note = self.listed(significant)
        notes = [*self.caption, "No motif occurs." * (not self.rows)]
        if self.motifs is not None and len(rows) > max(most, ALWAYS_LISTED):
            rows, verdicts = rows[:most], [row.verdict for row in rows[most:]]
            notes.append(
                f"Not shown: {counted(len(verdicts), 'less extreme motif')}, of which "
                f"{verdicts.count('more'):,} are 'more' and {verdicts.count('less'):,} are 'less'."
            )
        cells = [
            [
                row.name,
                *map(amount, (row.observed, row.mean, row.sd)),
                z_text(row.z),
                *([amount(row.test_mean), z_text(row.test_z)] if self.test else []),
                f"{row.p_value:.2g}",
                f"{row.q_value:.2g}",
                row.verdict,
            ]
            for row in rows
        ]
        headings = [
            self.kind,
            "observed",
            "mean",
            "sd",
            "z",
            *(["test mean", "test z"] if self.test else []),
            "p",
            "q",
            f"at q <= {LEVEL}",
        ]
        published = self.published_text([row.atom for row in rows if row.atom])
        return Table(headings, cells, [row.atom for row in rows], [*notes, note], published)


def _extremity(row: Row) -> tuple[float, float, float]:
    return row.q_value, row.p_value, -abs(finite_z(row))


def _in_words(chains: Chains, z: str = "z") -> str:
    """The record of mixing, and what follows for the scores if the chains may not have mixed."""
    if chains.mixed:
        return str(chains.mixing or "")
    valid = "are valid, but cautious" if chains.exchangeable else "hold only if it has mixed"
    record = chains.mixing or "The mixing of their chain is not measured."
    return f"{record} So {z} is not given, and the p-values {valid}."
