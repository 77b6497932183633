"""Random networks built from small subgraphs, with exact constraints and uniform samples."""

from subconf import models
from subconf.ensembles.canonical import Canonical
from subconf.ensembles.constraints import Constraints
from subconf.ensembles.degrees import random_degrees
from subconf.ensembles.forms import Pool
from subconf.ensembles.kernel import Kernel
from subconf.ensembles.microcanonical import Microcanonical
from subconf.ensembles.saved import load, save
from subconf.ensembles.shards import write_shards
from subconf.errors import SubconfError, SubconfWarning
from subconf.inference.decompose import Fit, decompose
from subconf.inference.length import description_length
from subconf.inference.look_alike import LookAlike, look_alike
from subconf.inference.selection import Ranking, rank_models
from subconf.io.formats import read, read_hypergraph, write
from subconf.io.tables import read_blocks, read_degrees
from subconf.motifs.counts import MotifCounts, count_motifs
from subconf.significance.comparison import compare
from subconf.significance.result import Comparison
from subconf.structure import atoms
from subconf.structure.atom import Atom
from subconf.structure.configuration import Configuration
from subconf.structure.convert import as_graph
from subconf.structure.graph import Graph
from subconf.structure.table import AtomFamily

__version__ = "0.1.0"

__all__ = [
    "Atom",
    "AtomFamily",
    "Canonical",
    "Comparison",
    "Configuration",
    "Constraints",
    "Fit",
    "Graph",
    "Kernel",
    "LookAlike",
    "Microcanonical",
    "MotifCounts",
    "Pool",
    "Ranking",
    "SubconfError",
    "SubconfWarning",
    "as_graph",
    "atoms",
    "compare",
    "count_motifs",
    "decompose",
    "description_length",
    "load",
    "look_alike",
    "models",
    "random_degrees",
    "rank_models",
    "read",
    "read_blocks",
    "read_degrees",
    "read_hypergraph",
    "save",
    "write",
    "write_shards",
]
