"""The table of cases, and what the cases of several areas share."""

import importlib
from importlib.util import find_spec

import subconf as sc

FEATURES = {}
MISSING = set()  # The peers that are not installed.
WARM_UPS = []
READ = "import igraph; g = igraph.Graph.Read_Edgelist({!r}, directed=False); ".format

exact = sc.Microcanonical.from_configuration


def optional(module, label):
    if find_spec(module.partition(".")[0]):
        return importlib.import_module(module)
    MISSING.add(label)
    return None


def feature(name, ours, peers=None):
    """A peer's label starts with its library, and says where it does an easier job."""
    installed = {k: case for k, case in (peers or {}).items() if k.split()[0] not in MISSING}
    FEATURES[name] = ours, installed


def warms_up(function):
    """Run the function once before all cases, as a peer that compiles itself needs."""
    WARM_UPS.append(function)
    return function


def draw(build, *arguments, **options):
    return lambda: build(*arguments, **options).sample(rng=1).project()


def ask(build, data, method, *arguments):
    return lambda: getattr(build(data), method)(*arguments)


def command(*words):
    return f"import sys, subconf.cli; sys.argv[1:] = {list(words)!r}; subconf.cli.main()"


def sides(x):
    """The degrees of the bipartite graph from each arc's source to its target."""
    return [degrees[degrees > 0] for degrees in x.digraph.degrees().T]


if nk := optional("networkit", "NetworKit"):
    nk.setNumberOfThreads(1)
