"""The Bethe estimate of the entropy, by belief propagation.

The canonical ensemble lets a vertex of degree 1 be joined to several hubs at once. With large hubs,
that puts the saddle point many nats off. Belief propagation holds each vertex's degree exactly,
and neglects only the correlations that run along cycles of constraints.

Each possible copy carries a *message* from each of its *ends*, which are its vertices: the change
in its log-odds that the degree of that end calls for. The vertices of one term (see `terms`) send
equal messages. The copies are either listed in `groups`, or are so `unlikely` that a vertex sends
the same message to all of them.

Messages alone converge very slowly where the degrees nearly force or forbid some copies, as when
hubs hold half of all stubs. So each round ends with a Newton step, which shifts all messages of
each term by one amount, towards the degrees and counts that are asked for.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from subconf.ensembles.constraints.arrays import Constraints
from subconf.ensembles.entropy.fluctuations import Fit
from subconf.ensembles.entropy.groups import CopyGroups
from subconf.ensembles.entropy.logs import Floats, Product, log_peak
from subconf.ensembles.entropy.terms import Terms
from subconf.ensembles.entropy.unlikely import UnlikelyCopies
from subconf.errors import SubconfError

# The points of the midpoint rule that inverts the characteristic function of a degree.
_NODES = 12
# The most rounds in which the messages may converge, and the share of its change that one makes.
_ROUNDS, _DAMPING = 300, 0.6
_LIMIT = 25.0  # Log-odds above this mean a forced copy.
# The most conjugate gradient steps in one Newton step, and the share of the error that they leave.
_GRADIENT_STEPS, _LEFT_OVER = 20, 0.01
# This is added to each variance, so that a constraint that has none left causes no long step.
_RIDGE = 1e-3


class NotConverged(SubconfError):
    """The messages did not settle."""


def bethe_fit(
    c: Constraints,
    terms: Terms,
    listed: CopyGroups,
    unlikely: UnlikelyCopies,
    start: Floats,
    plain: bool = False,
) -> Fit:
    """The Bethe estimate. `start` has a first guess at the log-weight of each term and atom.

    If `plain`, no messages are sent, which gives the plain saddle point of the same copies.
    """
    from scipy.special import expit

    atom, copies, group, ends = listed
    degree, size, n_terms = terms.degree, terms.size, len(terms.size)
    partners, orders = copies[group] / size[ends], c.atoms.orders

    def by_term(values: Floats) -> Floats:
        return np.asarray(np.bincount(ends, partners * values, n_terms), np.float64)

    def joint_odds() -> Floats:
        return np.bincount(group, outgoing, len(atom)) + potential[atom]

    # `tilt` is each term's multiplier, and `potential` is each atom's. `outgoing` holds the message
    # from each end of a listed copy, and `common` that from each term to the unlikely copies.
    tilt, weights = start[:n_terms].copy(), start.copy()
    outgoing, common, potential = tilt[ends], weights[:n_terms], weights[n_terms:]
    sums, previous, total = _Sums(listed, n_terms, len(start)), np.inf, c.counts.sum()
    targets = np.concatenate([size * degree, c.counts])
    for _ in range(_ROUNDS):
        joint, rest = joint_odds(), unlikely.means(weights)
        # As a vertex sees them, the copies lack its own messages, and have its multiplier instead.
        incoming, rate = joint[group] - outgoing, rest[:n_terms] / size
        for _ in range(2):
            chance, poisson = expit(incoming + tilt[ends]), rate * np.exp(tilt - common)
            spread = by_term(chance * (1 - chance)) + poisson
            tilt += np.clip((degree - by_term(chance) - poisson) / (spread + 1e-9), -1, 1)
        odds, poisson = incoming + tilt[ends], rate * np.exp(tilt - common)
        chance = expit(np.minimum(odds, _LIMIT))
        log_chance, shift, common_shift = (
            (log_peak(degree, by_term(chance * (1 - chance)) + poisson), 0.0, 0.0)
            if plain
            else _degree_likelihoods(chance, poisson, ends, degree, by_term)
        )
        log_weight = float(
            size @ (log_chance - tilt * degree + by_term(np.logaddexp(0, odds)) + poisson)
            - ((orders[atom] - 1) * copies) @ np.logaddexp(0, joint)
            - (orders - 1) @ rest[n_terms:]
            - c.counts @ potential
        )
        present = expit(joint)
        variance = copies * present * (1 - present)
        change, common_change = tilt[ends] + shift - outgoing, tilt + common_shift - common
        drift = variance[group] @ change**2 + rest[:n_terms] @ common_change**2
        error = np.abs(sums.of(copies * present) + rest - targets)[:n_terms].sum()
        # The messages may drift for ever in a direction that changes no weight, so a little is
        # allowed.
        steady = abs(log_weight - previous) < 1e-3 + 1e-8 * total and drift < 1e-3 + 2e-4 * total
        if steady and error < 0.1 + 1e-6 * total:
            return Fit(
                log_weight,
                terms.pool,
                np.arange(len(c.counts)),
                sums.of(variance) + rest,
                sums.covariance(variance, unlikely.covariance(weights)),
                np.flatnonzero(terms.is_hub),
            )
        outgoing += _DAMPING * change
        common += _DAMPING * common_change
        present, rest, previous = expit(joint_odds()), unlikely.means(weights), log_weight
        variance = copies * present * (1 - present)
        step = _newton_step(
            targets - sums.of(copies * present) - rest,
            sums.covariance(variance, unlikely.covariance(weights)),
            sums.of(variance) + rest,
        )
        outgoing += step[ends]
        tilt += step[:n_terms]
        weights += step
    raise NotConverged("belief propagation does not converge for this model; use method='auto'")


class _Sums:
    """The stubs of each term and then the count of each atom, as sums over the groups of copies."""

    def __init__(self, listed: CopyGroups, n_terms: int, length: int) -> None:
        from scipy.sparse import csr_array

        rows = np.append(listed.term, n_terms + listed.atom)
        columns = np.append(listed.group, np.arange(len(listed.atom)))
        self._matrix = csr_array((np.ones(len(rows)), (rows, columns)), (length, len(listed.atom)))
        self._transposed = self._matrix.T

    def of(self, values: Floats) -> Floats:
        return np.asarray(self._matrix @ values)

    def covariance(self, variance: Floats, added: Product) -> Product:
        """The covariance matrix of the sums, if the groups have this variance, plus another."""
        return lambda vector: self.of(variance * (self._transposed @ vector)) + added(vector)


def _newton_step(residual: Floats, covariance: Product, variances: Floats) -> Floats:
    """The change of the log-odds, by term and atom, that moves their sums by `residual`.

    It is found by conjugate gradients, and is shortened so that no item exceeds 1.
    """
    diagonal = variances + _RIDGE
    step, search = np.zeros(len(residual)), residual / diagonal
    norm = first = residual @ search
    for _ in range(_GRADIENT_STEPS):
        if norm <= _LEFT_OVER**2 * first:
            break
        product = covariance(search) + _RIDGE * search
        length, before = norm / (search @ product), norm
        step += length * search
        residual = residual - length * product
        norm = residual @ (residual / diagonal)
        search = residual / diagonal + norm / before * search
    return step / max(np.abs(step).max(), 1)


def _degree_likelihoods(
    chance: Floats, poisson: Floats, ends: NDArray[np.intp], degree: Floats, by_term: Any
) -> tuple[Floats, Floats, Floats]:
    """The log-probability that a vertex of each term has exactly its degree, and its messages.

    The listed copies at a vertex are taken as independent, with the given chances, and the number
    of the others as a Poisson variable. A message is the amount by which knowing the degree moves
    the log-odds of one copy. Those to the listed copies come first, and then those to the others.
    """
    spread = chance * (1 - chance)
    spacing = np.minimum(np.pi / _NODES, 0.6 / np.sqrt(by_term(spread) + poisson))
    total, one_less = np.zeros((2, len(degree)))
    absent, present = np.zeros((2, len(chance)))
    for node in range(_NODES):
        angle = (node + 0.5) * spacing
        turn = np.exp(1j * angle)
        phase = turn[ends]
        factor = 1 + chance * (phase - 1)
        modulus = by_term(np.log1p(2 * spread * (phase.real - 1))) / 2
        argument = by_term(np.angle(factor)) - degree * angle
        wave = np.exp(modulus + 1j * argument + poisson * (turn - 1))
        others = wave[ends] / factor
        total += wave.real
        one_less += (wave * turn).real
        absent += others.real
        present += (others * phase).real
    log_chance = np.log(np.maximum(total * spacing / np.pi, np.exp(-_LIMIT)))
    return log_chance, _log_ratio(present, absent), _log_ratio(one_less, total)


def _log_ratio(first: Floats, second: Floats) -> Floats:
    floor = np.exp(-_LIMIT)
    ratio = np.maximum(first, floor) / np.maximum(second, floor)
    return np.clip(np.log(ratio), -_LIMIT / 2, _LIMIT / 2)
