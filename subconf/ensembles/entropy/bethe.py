"""The Bethe estimate of the entropy, by belief propagation, for atoms with two positions.

The canonical ensemble lets a vertex of degree 1 be joined to several hubs at once. With large hubs,
that puts the saddle point many nats off. Belief propagation holds each vertex's degree exactly,
and neglects only the correlations that run along cycles of constraints.

Each possible copy carries a *message* from each of its two ends: the change in its log-odds that
the degree of that end calls for. The vertices of one term (see `term_pairs`) send equal messages.

Messages alone converge very slowly where the degrees nearly force or forbid some copies, as when
hubs hold half of all stubs. So each round ends with a Newton step, which shifts all messages of
each term by one amount, towards the degrees and counts that are asked for.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from subconf.ensembles.constraints.arrays import Constraints
from subconf.ensembles.entropy.fluctuations import Fit
from subconf.ensembles.entropy.term_pairs import Floats, TermPairs, term_pairs
from subconf.errors import SubconfError

# The points of the midpoint rule that inverts the characteristic function of a degree.
_NODES = 12
# The most rounds in which the messages may converge, and the share of its change that one makes.
_ROUNDS, _DAMPING = 300, 0.6
_LIMIT = 25.0  # Log-odds beyond this mean a forced or forbidden copy.
# The most conjugate gradient steps in one Newton step, and the share of the error that they leave.
_GRADIENT_STEPS, _LEFT_OVER = 20, 0.01
# This is added to each variance, so that a constraint that has none left causes no long step.
_RIDGE = 1e-3


def bethe_fit(constraints: Constraints) -> Fit | None:
    """The Bethe estimate, or None if an atom is larger or the terms are too many."""
    from scipy.special import expit

    c = constraints
    if (c.atoms.orders != 2).any() or (pairs := term_pairs(c)) is None:
        return None
    atom, ends, copies, pool, degree, size = pairs
    partners = copies / size[ends]

    def by_term(values: Floats) -> Floats:
        return np.bincount(ends.ravel(), (partners * values).ravel(), len(size))

    # `tilt` is each term's multiplier, and `potential` is each atom's. `outgoing[i]` holds the
    # message from end i of each copy. `incoming[i]` holds the copy's log-odds without that message.
    tilt = np.log(degree / c.pool_stubs[pool])
    potential = np.log(c.counts) + c.atoms.log_automorphisms
    outgoing, previous, total = tilt[ends], np.inf, c.counts.sum()
    sums, targets = _Sums(pairs, len(c.counts)), np.concatenate([size * degree, c.counts])
    for _ in range(_ROUNDS):
        incoming = outgoing[::-1] + potential[atom]
        for _ in range(2):
            chance = expit(incoming + tilt[ends])
            step = (degree - by_term(chance)) / (by_term(chance * (1 - chance)) + 1e-9)
            tilt += np.clip(step, -1, 1)
        odds = incoming + tilt[ends]
        chance = expit(np.clip(odds, -_LIMIT, _LIMIT))
        log_chance, shift = _degree_likelihoods(chance, ends, degree, by_term)
        joint = outgoing.sum(axis=0) + potential[atom]
        log_weight = float(
            size @ (log_chance - tilt * degree + by_term(np.logaddexp(0, odds)))
            - copies @ np.logaddexp(0, joint)
            - c.counts @ potential
        )
        present = expit(joint)
        variance, change = copies * present * (1 - present), tilt[ends] + shift - outgoing
        drift = (variance * change**2).sum()
        error = np.abs(size * (by_term(present) - degree)).sum()
        # The messages may drift for ever in a direction that changes no weight, so a little is
        # allowed.
        steady = abs(log_weight - previous) < 1e-3 + 1e-8 * total and drift < 1e-3 + 2e-4 * total
        if steady and error < 0.1 + 1e-6 * total:
            atoms = np.arange(len(c.counts))
            return Fit(log_weight, pool, atoms, sums.of(variance), sums.covariance(variance))
        outgoing, previous = outgoing + _DAMPING * change, log_weight
        present = expit(outgoing.sum(axis=0) + potential[atom])
        step = sums.newton_step(targets, copies * present, copies * present * (1 - present))
        outgoing += step[ends]
        tilt += step[: len(size)]
        potential += step[len(size) :]
    raise SubconfError("belief propagation does not converge for this model; use method='auto'")


class _Sums:
    """The stubs of each term and then the count of each atom, as sums over the groups of copies."""

    def __init__(self, pairs: TermPairs, n_atoms: int) -> None:
        self._rows = np.vstack([pairs.ends, len(pairs.size) + pairs.atom])
        self._length = len(pairs.size) + n_atoms

    def of(self, values: Floats) -> Floats:
        return np.bincount(self._rows.ravel(), np.concatenate([values] * 3), self._length)

    def covariance(self, variance: Floats) -> Callable[[Floats], Floats]:
        """The product with the covariance matrix of the sums, if the groups have this variance."""
        return lambda vector: self.of(variance * vector[self._rows].sum(axis=0))

    def newton_step(self, targets: Floats, mean: Floats, variance: Floats) -> Floats:
        """The change of the log-odds, by term and atom, that brings the sums to their targets.

        It is found by conjugate gradients, and is shortened so that no item exceeds 1.
        """
        times, diagonal = self.covariance(variance), self.of(variance) + _RIDGE
        residual = targets - self.of(mean)
        step, search = np.zeros(self._length), residual / diagonal
        norm = first = residual @ search
        for _ in range(_GRADIENT_STEPS):
            if norm <= _LEFT_OVER**2 * first:
                break
            product = times(search) + _RIDGE * search
            length, before = norm / (search @ product), norm
            step += length * search
            residual -= length * product
            norm = residual @ (residual / diagonal)
            search = residual / diagonal + norm / before * search
        return step / max(np.abs(step).max(), 1)


def _degree_likelihoods(
    chance: Floats, ends: NDArray[np.intp], degree: Floats, by_term: Any
) -> tuple[Floats, Floats]:
    """The log-probability that a vertex of each term has exactly its degree, and its messages.

    The copies at a vertex are taken as independent, with the given chances. A message is the amount
    by which knowing the degree moves the log-odds of one copy.
    """
    variance = by_term(chance * (1 - chance))
    spacing = np.minimum(np.pi / _NODES, 0.6 / np.sqrt(variance))
    total, absent, present = np.zeros(len(degree)), np.zeros_like(chance), np.zeros_like(chance)
    for node in range(_NODES):
        angle = (node + 0.5) * spacing
        phase = np.exp(1j * angle)[ends]
        factor = 1 + chance * (phase - 1)
        modulus = by_term(np.log1p(2 * chance * (1 - chance) * (phase.real - 1))) / 2
        wave = np.exp(modulus + 1j * (by_term(np.angle(factor)) - degree * angle))
        others = wave[ends] / factor
        total, absent, present = (
            total + wave.real,
            absent + others.real,
            present + (others * phase).real,
        )
    floor = np.exp(-_LIMIT)
    shift = np.log(np.maximum(present, floor) / np.maximum(absent, floor))
    return np.log(np.maximum(total * spacing / np.pi, floor)), np.clip(
        shift, -_LIMIT / 2, _LIMIT / 2
    )
