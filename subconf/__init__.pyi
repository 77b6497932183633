from . import atoms, models
from .ensembles.canonical.model import Canonical
from .ensembles.conditioned.model import Conditioned
from .ensembles.constraints.arrays import Constraints
from .ensembles.constraints.from_arguments import Pool
from .ensembles.constraints.random_degrees import random_degrees
from .ensembles.kernel import Kernel
from .ensembles.microcanonical.model import Microcanonical
from .ensembles.shards import write_shards
from .errors import SubconfError, SubconfWarning
from .inference.decompose import Fit, decompose
from .inference.description_length import description_length
from .inference.ranking import Ranking, rank_models
from .io.registry import read, read_hypergraph, write
from .io.tables.blocks import read_blocks
from .io.tables.degrees import read_degrees
from .look_alikes.fit import LookAlike, look_alike
from .look_alikes.hypergraph import HypergraphLookAlike
from .look_alikes.report import resemblance
from .models.weighted import Weighted
from .motifs.copies import find_copies
from .motifs.counts import MotifCounts, count_motifs
from .motifs.intensity import motif_intensity
from .significance.comparison import compare
from .significance.nulls import null_model
from .significance.profile_result import Profiles
from .significance.profiles import compare_networks
from .significance.result import Comparison
from .storage import load, save
from .structure.atom import Atom
from .structure.atom_table import AtomFamily
from .structure.configuration import Configuration
from .structure.convert import as_graph
from .structure.graph import Graph
from .structure.mixing import Mixing

__version__: str

__all__ = [
    "Atom",
    "AtomFamily",
    "Canonical",
    "Comparison",
    "Conditioned",
    "Configuration",
    "Constraints",
    "Fit",
    "Graph",
    "HypergraphLookAlike",
    "Kernel",
    "LookAlike",
    "Microcanonical",
    "Mixing",
    "MotifCounts",
    "Pool",
    "Profiles",
    "Ranking",
    "SubconfError",
    "SubconfWarning",
    "Weighted",
    "as_graph",
    "atoms",
    "compare",
    "compare_networks",
    "count_motifs",
    "decompose",
    "description_length",
    "find_copies",
    "load",
    "look_alike",
    "models",
    "motif_intensity",
    "null_model",
    "random_degrees",
    "rank_models",
    "read",
    "read_blocks",
    "read_degrees",
    "read_hypergraph",
    "resemblance",
    "save",
    "write",
    "write_shards",
]
