"""The entropies, in nats, of the ensembles that constraints describe.

Ω is the number of configurations. A *stub matching* deals out the stubs of each pool to the copies'
positions at random. It has a *defect* if a copy holds a vertex twice, or if two copies are the
same. Ω is the number of matchings times the share of them that has no defect, and most methods
estimate that share.

`methods` chooses the method. `exact` and `free` count. `combinatorial` and `analytic` are the
closed forms for sparse networks. `estimates` chooses among the saddle point (`saddle`,
`fluctuations`, `sets`) and annealing. `bethe` refines the saddle point, on the copies as `terms`,
`groups` and `unlikely` describe them. Equation numbers are those of Wegner and Olhede, Phys. Rev. E
103, 042311 (2021).
"""

from subconf.ensembles.entropy.combinatorial import combinatorial_entropy, log_matchings
from subconf.ensembles.entropy.free import free_entropy

__all__ = ["combinatorial_entropy", "free_entropy", "log_matchings"]
