"""Uniform graphs under conditions that are not degrees, by a chain from the observed graph.

`conditions` says what they are, `chain` puts them into the arrays of the kernel, `space` measures
the positions, `lengths` fits the dependence on distance, `pilot` tunes the chain, `ladder` measures
how long it must run, and `model` draws the samples.
"""

from subconf.ensembles.conditioned.conditions import Conditions
from subconf.ensembles.conditioned.model import Conditioned

__all__ = ["Conditioned", "Conditions"]
