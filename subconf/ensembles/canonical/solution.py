"""The fitted parameters of a canonical ensemble, and the moments of its constraints.

The fit itself is Newton's method, in `csrc/canonical/newton.h`. `classes` defines the words *part*,
*class* and *term*.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NoReturn

import numpy as np
from numpy.typing import NDArray

from subconf._core.caching import cached_property
from subconf._core.progress import shows_progress
from subconf._core.runtime import require_memory
from subconf.ensembles.canonical.classes import Classes, Floats, find_classes
from subconf.ensembles.canonical.quadrature import CELL_WIDTHS, MANY_TERMS, Quadrature
from subconf.ensembles.constraints.arrays import FIXED, Constraints, pool_description
from subconf.errors import SubconfError
from subconf.structure.arrays import frozen, starts
from subconf.structure.names import describe_vertex

_INFEASIBLE = 1  # As in csrc/canonical/newton.h.


class Infeasible(SubconfError):
    """No distribution over configurations meets the constraints."""


@dataclass(frozen=True, eq=False)
class Solution:
    """The fitted parameters of a canonical ensemble, and the moments of its constraints.

    Vertices with the same degrees form a class, and a *term* is one class within one pool. There is
    one parameter for each term and one for each atom. The weight w of a copy is the exponential of
    the sum of its atom's parameter and those of its vertices' terms. The copy is present with the
    probability w / (1 + w), or with `multi`, w times on average.

    Each vector here has one coordinate for each term, followed by one for each of `atoms`. A term's
    coordinate concerns the stubs of all its vertices together, and an atom's concerns its copies.

    Attributes
    ----------
    classes : Classes
        ``classes.terms`` has the ``pool``, the ``size`` and the ``degree`` of each term.
    atoms : ndarray
        The indices of the atoms with a positive count. They are listed by *part*: a set of atoms
        that shares no pool with the others, and is fitted on its own.
    atom_start, term_start : ndarray
        Where each part starts among `atoms`, and among the terms.
    parameters : ndarray
        Minus the Lagrange multipliers. They are 0 for the terms of free pools. They are not unique:
        a constant can be added to a pool's terms and taken off its atoms.
    targets, means : ndarray
        The numbers of stubs and copies that were asked for, and those that the fit gives.
    variances : ndarray
        For an atom, the variance of its count. For a term, the sum of the variances of its
        vertices' degrees.
    recession : ndarray
        Zero, unless the constraints force or forbid some copies. The exact parameters then lie
        infinitely far in this direction, and those given lie so far that the probabilities round to
        1 and 0.
    part_entropy : ndarray
        For each part, minus the log-probability of a configuration that meets its constraints
        exactly and has no parallel copies.
    """

    classes: Classes
    multi: bool
    atoms: NDArray[np.int64]
    atom_start: NDArray[np.int64]
    term_start: NDArray[np.int64]
    targets: Floats
    parameters: Floats
    means: Floats
    variances: Floats
    recession: Floats
    part_entropy: Floats

    @property
    def n_terms(self) -> int:
        """The number of terms, after which the atoms' coordinates begin."""
        return len(self.classes.terms)

    @cached_property
    def entropy(self) -> float:
        """The Shannon entropy of the ensemble, in nats."""
        total = float(self.part_entropy.sum())
        if self.multi:
            total += self.classes.copies(True).log_factorials(self.atoms, self.parameters)
        return total

    def _by_atom(self, vector: Floats, absent: float) -> Floats:
        """The atoms' coordinates of a vector, in the model's order; `absent` for the others."""
        result = np.full(len(self.classes.table), absent, np.float64)
        result[self.atoms] = vector[self.n_terms :]
        return result

    def _orbit_degrees(self, atoms: NDArray[np.int64], orbits: NDArray[np.int64]) -> Floats:
        """Each vertex's expected degree in each orbit, summed over some atoms of one order.

        `orbits` has a row for each of the atoms, with the orbit of each of its positions.
        """
        classes, n_orbits = self.classes, int(orbits.max()) + 1
        result = np.zeros((classes.n_vertices, n_orbits))
        used = classes.counts[atoms] > 0
        atoms, orbits = atoms[used], orbits[used]
        positions = classes.table.position_start[atoms, None] + np.arange(orbits.shape[1])
        # Within one atom, all positions of a pool have the same expected degrees. Across several
        # atoms they do not, so each orbit then gets a pool of its own, with the same parameters.
        keys = classes.position_pool[positions].astype(np.int64) * n_orbits
        keys, pools = np.unique(keys + orbits * (len(atoms) > 1), return_inverse=True)
        first, end, _ = classes.pool_terms[keys // n_orbits].T
        bounds = starts(end - first)
        pool_of_term = np.repeat(np.arange(len(keys)), end - first)
        source = np.arange(bounds[-1]) + (first - bounds[:-1])[pool_of_term]
        terms, position_pool = classes.terms[source], classes.position_pool.copy()
        terms["pool"], position_pool[positions] = pool_of_term, pools.reshape(orbits.shape)
        split = replace(
            classes,
            position_pool=position_pool,
            pool_kind=classes.pool_kind[keys // n_orbits],
            pool_terms=np.column_stack([bounds[:-1], bounds[1:], np.ones(len(keys))]).astype("i4"),
            terms=terms,
        )
        parameters = np.append(self.parameters[source], self._by_atom(self.parameters, 0)[atoms])
        nowhere = np.zeros((1, len(parameters)))
        means = split.copies(self.multi).moments(atoms, parameters, nowhere)[0, : len(terms), 0]
        place, vertices = classes.members_of(source)
        uses = np.bincount(pools.ravel(), minlength=len(keys))
        for orbit in range(n_orbits):
            share = np.bincount(pools.ravel(), (orbits == orbit).ravel(), len(keys)) / uses
            each = np.maximum(means, 0) * share[pool_of_term] / terms["size"]
            result[:, orbit] = np.bincount(vertices, each[place], classes.n_vertices)
        return result

    def covariance_times(self, directions: Floats) -> Floats:
        """Multiply vectors by the covariance matrix of the coordinates, without forming it.

        Parameters
        ----------
        directions : ndarray, shape (K,) or (rows, K)
            One vector or several, with a number for each of the K coordinates.

        Returns
        -------
        ndarray
            The products, in the shape of `directions`.

        Examples
        --------
        >>> from subconf import Canonical
        >>> Canonical({"edge": [1.5] * 4}).solution.covariance_times([0, 1]).round(9).tolist()
        [3.0, 1.5]
        """
        rows = np.ascontiguousarray(directions, np.float64).reshape(-1, len(self.parameters))
        moments = self.classes.copies(self.multi).moments(self.atoms, self.parameters, rows)
        return moments[:, :, 1].reshape(np.shape(directions))

    @shows_progress("Computing the covariance")
    def covariance(self) -> Floats:
        """Compute the covariance of the coordinates: the Hessian of the log-partition function.

        For terms s and t of one class of n vertices, the entry is n times the covariance within one
        vertex, plus n (n - 1) times that between two vertices. The covariance within one vertex is
        ``variances[t] / n`` if s is t. Otherwise it is 0, as no copy holds a vertex twice.

        Returns
        -------
        ndarray, shape (K, K)
            A row and a column for each term, and then for each atom.

        Examples
        --------
        Six edges, each present with the probability 1/2, give the count the variance 1.5. The one
        term has two stubs for each edge.

        >>> from subconf import Canonical
        >>> Canonical({"edge": [1.5] * 4}).solution.covariance().round(9).tolist()
        [[6.0, 3.0], [3.0, 1.5]]
        """
        size = len(self.parameters)
        require_memory(32 * size**2, f"the covariance of {size:,} constraints")
        return self.covariance_times(np.eye(size)) if size else np.zeros((0, 0))


@shows_progress("Fitting")
def solve(constraints: Constraints, multi: bool, threads: int, rough: bool = False) -> Solution:
    """Fit constraints that hold on average, or say why they cannot be met.

    A `rough` fit may miss each degree by about 1e-4, and serves only to estimate an entropy.
    """
    c, classes = constraints, find_classes(constraints)
    atoms = c.counts.nonzero()[0]
    parts = classes.pool_part[c.position_pool[c.atoms.position_start[atoms]]]
    order = parts.argsort(kind="stable")
    atoms, parts = atoms[order], parts[order]
    numbers = np.arange(parts[-1] + 2 if len(parts) else 1)
    atom_start = parts.searchsorted(numbers)

    def layout(of: Classes) -> tuple[NDArray[np.int64], Floats]:
        targets = np.concatenate([of.terms["degree"] * of.terms["size"], c.counts[atoms]])
        return of.pool_part[of.terms["pool"]].searchsorted(numbers), targets

    term_start, targets = layout(classes)
    # With very many terms, first try to fit a few stand-ins (see `quadrature`). If their result is
    # not exact, fit all terms.
    vectors = None
    for width in CELL_WIDTHS if len(classes.terms) > MANY_TERMS else ():
        rule = Quadrature(classes, width)
        if not rule.cells:
            break
        copies = rule.classes.copies(multi)
        found, entropy, outcome = copies.fit(atoms, atom_start, *layout(rule.classes), threads)
        if outcome.any() or (vectors := rule.expanded(found)) is not None:
            break
    if vectors is None:
        copies = classes.copies(multi)
        vectors, entropy, outcome = copies.fit(
            atoms, atom_start, term_start, targets, threads, rough
        )
    parameters, means, variances, recession = frozen(vectors)
    solution = Solution(
        classes,
        multi,
        atoms,
        atom_start,
        term_start,
        targets,
        parameters,
        means,
        variances,
        recession,
        entropy,
    )
    if outcome.any():
        part = int(outcome.nonzero()[0][0])
        _refuse(c, solution, part, outcome[part] == _INFEASIBLE)
    return solution


def _refuse(c: Constraints, solution: Solution, part: int, infeasible: bool) -> NoReturn:
    """Raise the error for a part whose fit failed, naming the constraint that is furthest off."""
    terms, n_terms = solution.classes.terms, solution.n_terms
    own_terms = np.arange(*solution.term_start[part : part + 2])
    own_terms = own_terms[c.pool_kind[terms["pool"][own_terms]] == FIXED]
    own = np.concatenate([own_terms, n_terms + np.arange(*solution.atom_start[part : part + 2])])
    sizes = np.concatenate([terms["size"], np.ones(len(solution.atoms))])
    targets = solution.targets / sizes

    def describe(i: int) -> str:
        if i >= n_terms:
            return (
                f"the count of {c.atoms[solution.atoms[i - n_terms]].name!r} is {targets[i]:.10g}"
            )
        vertex = describe_vertex(int(solution.classes.members[terms["first"][i]]), c.names)
        pool = pool_description(c, terms["pool"][i])
        return f"the degree of {vertex} in {pool} is {targets[i]:.10g}"

    zeros = np.zeros((1, len(targets)))  # With every weight 1, the means count the copies.
    room = solution.classes.copies(True).moments(solution.atoms, zeros[0], zeros)[0, :, 0] / sizes
    crowded = own[room[own] == 0 if solution.multi else targets[own] > room[own] * (1 + 1e-12)]
    if len(crowded):
        worst = int(crowded[0])
        raise Infeasible(
            f"{describe(worst)}, which is impossible: there is room for only {room[worst]:.0f} "
            "copies on the vertices that may take part"
        )
    judged = own_terms if len(own_terms) else own
    errors = np.abs(solution.means[judged] / sizes[judged] - targets[judged])
    worst = int(judged[errors.argmax()])
    cause = (
        "these expected degrees and counts are infeasible: the vertices of highest degree need "
        "more partners than the other degrees allow"
        if infeasible
        else "the fit did not converge, and the expected degrees may be infeasible"
    )
    raise (Infeasible if infeasible else SubconfError)(
        f"{cause}. The largest degree error is {errors.max():.3g}, where {describe(worst)}"
    )
