"""Search for the parameters of least loss.

This is a compass search. It tries a few starting points, and then multiplies one parameter of the
best candidate by a step. It repeats a move that lowers the loss, and shortens the steps after each
round of moves. It stops when the loss is negligible, when rounds no longer lower it, or when the
trials are spent.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from subconf.look_alikes.objective import COUNT_TOLERANCES, DEGREE_PRODUCTS, TRIANGLES, loss
from subconf.look_alikes.trial import Candidate, Parameters, Trials

# The search tries about this many pairs in all, in a number of trials between two bounds. The upper
# one is lower at the network's own size, where a trial costs more.
_PAIRS_TRIED, _FEWEST_TRIALS, _MOST_TRIALS, _MOST_OWN_SIZE_TRIALS = 250_000, 5, 30, 16
_LARGE, _TRIALS_IF_LARGE = 1_000_000, 3  # From so many pairs on, there are only so many trials.
# At its own size, the search begins with single edges. It goes on with small patches, and then
# whole communities, whose members move anywhere; small patches within communities; and those with
# single edges among the hubs.
_SINGLE_EDGES = Parameters(loose=1)
_OWN_SIZE_STARTS = (
    Parameters(grain=4, local=False),
    Parameters(local=False),
    Parameters(grain=4),
    Parameters(grain=2, loose=0.6),
)
# If single edges make too many triangles, the communities are too small, and larger ones come next.
_LARGER_COMMUNITIES = Parameters(loose=1, resolution=0.6), Parameters(loose=1, resolution=0.2)
_LESS_MIXING = 0.6
# The moves in the order in which they are tried: a parameter, and the first factor on it.
_MOVES = (
    ("grain", 2.5),
    ("loose", 0.6),
    ("resolution", 1 / 3),
    ("mixing", _LESS_MIXING),
    ("resolution", 2.5),
    ("mixing", 1.5),
    ("rewiring", 0.1),
)
# A loss that is not worth another trial of a large network. For a small one it is less.
_NEGLIGIBLE_LOSS, _ALWAYS_NEGLIGIBLE = 0.4, 0.1
_SHORTER = 0.6  # The power to which the factors are raised after a round that gained little.
_LITTLE = 0.1  # That share of the loss.
# So many such rounds end the search if it misses only the outbreak, which on a tiny network cannot
# be met. Otherwise it takes twice as many.
_IDLE_ROUNDS = 2


def best_candidate(trials: Trials, n_pairs: int, factor: int, fixed_mixing: bool) -> Candidate:
    """Return the first candidate of negligible loss, or else the one of least loss."""
    moves = [(name, step) for name, step in _MOVES if name != "mixing" or not fixed_mixing]
    best = trials.run(_SINGLE_EDGES if factor == 1 else Parameters())

    def proposals() -> Iterator[Parameters]:
        if factor == 1:
            yield from _LARGER_COMMUNITIES if best.count_gaps[TRIANGLES] > 0 else ()
            yield from _OWN_SIZE_STARTS
        idle = 0
        while idle < (_IDLE_ROUNDS if _misses_only_outbreak(best) else 2 * _IDLE_ROUNDS):
            before = best.loss
            for name, step in moves:
                last = None
                while last is not best and _may_help(name, step, best):
                    last, value = best, getattr(best.parameters, name)
                    yield best.parameters._replace(**{name: value * step**_SHORTER**idle})
            idle += best.loss > (1 - _LITTLE) * before

    most = _MOST_OWN_SIZE_TRIALS if factor == 1 else _MOST_TRIALS
    fewest = _FEWEST_TRIALS if n_pairs < _LARGE else _TRIALS_IF_LARGE
    budget = min(max(_PAIRS_TRIED // n_pairs, fewest), most)
    negligible = _NEGLIGIBLE_LOSS * min(n_pairs * _FEWEST_TRIALS / _PAIRS_TRIED, 1) ** 2
    less_mixed = fixed_mixing
    for parameters in islice(proposals(), budget - 1):
        if best.loss <= max(negligible, _ALWAYS_NEGLIGIBLE):
            return best
        best, less_mixed = trials.run(parameters, best), less_mixed or parameters.mixing < 1
    # The starts can use up a large network's trials. If many triangles ran through several
    # communities, only a lower mixing makes up for them.
    if not less_mixed and best.count_gaps[TRIANGLES] < -COUNT_TOLERANCES[TRIANGLES]:
        return trials.run(best.parameters._replace(mixing=_LESS_MIXING, local=True), best)
    return best


def _misses_only_outbreak(best: Candidate) -> bool:
    return loss(best.gaps | {"outbreak": 0}, best.count_gaps) <= _ALWAYS_NEGLIGIBLE


def _may_help(name: str, step: float, best: Candidate) -> bool:
    """Whether a move can bring the candidate closer to an aim that it misses."""
    if getattr(best.parameters, name) <= 0.1:
        return False
    if name == "rewiring":
        return loss({}, best.count_gaps) > 0
    if name in ("resolution", "mixing") and step > 1:
        # Smaller or more mixed communities lose cycles, and carry outbreaks further.
        others = best.gaps | {"outbreak": min(best.gaps["outbreak"], 0)}
        too_many = best.count_gaps > COUNT_TOLERANCES
        too_many[DEGREE_PRODUCTS] = loss({"assortativity": best.count_gaps[DEGREE_PRODUCTS]}) > 0
        return loss(others) > 0 or bool(too_many.any())
    return True
