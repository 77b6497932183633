"""Entropies, in nats, of the ensembles that constraints describe."""

from subconf.ensembles.entropy.combinatorial import combinatorial_entropy, log_matchings
from subconf.ensembles.entropy.free import free_entropy

__all__ = ["combinatorial_entropy", "free_entropy", "log_matchings"]
