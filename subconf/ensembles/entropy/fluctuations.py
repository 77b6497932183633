"""How the degrees and counts of a fitted ensemble vary, alone and together.

The saddle point takes the degrees to be independent, apart from their sum in each pool. That fails
if some other sum of them hardly varies. For example, if all edges join a hub to a leaf, the leaves
have exactly as many stubs as the hubs. Such a sum is a *tight* direction. A sample meets it far
more often than independent degrees would, and `log_gain` says by how much.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from subconf.ensembles.constraints.arrays import Constraints
from subconf.ensembles.entropy.logs import Floats, Product
from subconf.ensembles.entropy.pools import pool_copies
from subconf.ensembles.entropy.terms import hub_entries, large_entries

# A count or a sum of degrees with less variance than this is forced.
FROZEN = 0.05
# A direction is tight if it has under this share of the variance that independence would give it.
# At this share the gain is 0.03 nats.
_TIGHT = 0.5
# The search for tight directions takes at most so many steps. It stops sooner, once a direction
# that it has not seen would need to have under this overlap with its random start.
_STEPS, _UNSEEN = 24, 1e-4


class Fit(NamedTuple):
    """A fitted ensemble in which each degree holds exactly, and the counts still vary.

    Its vectors have an item for the stubs of each *term*, which is a group of alike vertices in one
    pool, and then one for the count of each atom.
    """

    log_weight: float  # ln of the total weight.
    term_pool: NDArray[Any]
    atoms: NDArray[Any]  # The atoms, in the order in which the vectors have them.
    variances: Floats  # A term has the sum of its vertices' variances.
    covariance_times: Product
    hubs: NDArray[Any]  # The terms that consist of one hub; see `terms`.

    @property
    def atom_variance(self) -> Floats:
        return self.variances[len(self.term_pool) :]

    @property
    def pool_variance(self) -> NDArray[Any]:
        return np.bincount(self.term_pool, self.variances[: len(self.term_pool)])


def log_gain(fit: Fit) -> float:
    """ln of the factor by which the tight directions raise the chance of meeting all degrees.

    A normal variable whose variance falls to the share s is 1 / sqrt(s) times as likely to hit its
    mean. The first two orders of that gain in 1 - s are part of the saddle point already.
    """
    total, pools = 0.0, np.flatnonzero(np.diff(fit.term_pool, prepend=-1))
    for share, direction in zip(*_tight_directions(fit), strict=True):
        # A whole number with no variance hits its mean with the chance 1, as if its variance were
        # 1 / 2π. The direction moves by its range within a pool when one stub changes its vertex.
        unit = np.fmax.reduceat(direction, pools) - np.fmin.reduceat(direction, pools)
        lost = 1 - min(max(share, 0) + np.nanmax(unit) ** 2 / (2 * np.pi), 1)
        total -= (np.log1p(-lost) + lost + lost**2 / 2) / 2
    return float(total)


def crowding_gain(c: Constraints) -> float:
    """What `log_gain` leaves out where copies take more than two vertices from one pool.

    A vertex that lies in the share q of such copies has a binomial degree, with 1 - q of the
    variance of a Poisson one. The sparse limit has the first order of that gain. It has the second
    only for pairs, or about 2 / k of it for k vertices. `log_gain` has the rest only for the hubs.
    """
    entries, copies = large_entries(c), pool_copies(c)
    pool = c.pool_start.searchsorted(entries, "right") - 1
    degree, beyond_pairs = c.degrees[entries], (1 - 2 * copies / c.pool_stubs)[pool]
    q = np.minimum(degree / copies[pool], 1)
    rest = -(np.log(1 - q + 1 / (2 * np.pi * degree)) + q + q**2 / 2) / 2
    rest = np.maximum(rest, 0) * ~np.isin(entries, hub_entries(c))
    return float((beyond_pairs * q**2 / 4 + rest)[beyond_pairs > 0].sum())


def _tight_directions(fit: Fit) -> tuple[Floats, Floats]:
    """Each tight direction's share of variance, and its weight on each term, by Lanczos' method.

    The directions have the variance 1 if the degrees are independent. Forced terms get NaN.
    """
    pool, n_terms = fit.term_pool, len(fit.term_pool)
    variance = fit.variances[:n_terms]
    scale = (variance > FROZEN) / np.sqrt(np.maximum(variance, FROZEN))
    by_atom = (fit.atom_variance > FROZEN) / np.maximum(fit.atom_variance, FROZEN)
    by_pool = 1 / np.maximum(fit.pool_variance, FROZEN)
    no_terms, no_atoms = np.zeros(n_terms), np.zeros(len(by_atom))

    def times(vector: Floats) -> Floats:
        """The correlations of the terms once the counts are known, less those of independence."""
        weights = scale * vector
        free = fit.covariance_times(np.concatenate([weights, no_atoms]))
        held = fit.covariance_times(np.concatenate([no_terms, by_atom * free[n_terms:]]))
        sums = variance * (by_pool * np.bincount(pool, variance * weights))[pool]
        return scale * ((free - held)[:n_terms] + sums - variance * weights)

    # Hubs that are alike have tight directions with equal shares, of which a search from one start
    # would find only one. So the basis begins with each hub, and with what varies along with it.
    hubs = (fit.hubs[:, None] == np.arange(n_terms)).astype(np.float64)
    basis = np.linalg.qr(np.vstack([hubs, *map(times, hubs)]).T)[0].T
    images = np.reshape([times(row) for row in basis], basis.shape)
    vector, unseen = np.random.default_rng(0).normal(size=n_terms), 1.0
    vector -= (basis @ vector) @ basis
    vector /= np.linalg.norm(vector) or 1
    for _ in range(min(_STEPS, n_terms - len(basis))):
        basis, images = np.vstack([basis, vector]), np.vstack([images, times(vector)])
        vector = images[-1] - (basis @ images[-1]) @ basis
        length = float(np.linalg.norm(vector))
        if (unseen := unseen * length / (1 - _TIGHT)) < _UNSEEN:
            break
        vector /= length
    changes, vectors = np.linalg.eigh(basis @ images.T)
    tight = 1 + changes < _TIGHT
    return 1 + changes[tight], vectors.T[tight] @ basis * np.where(scale, scale, np.nan)
