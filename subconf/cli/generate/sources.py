"""Make the model that `generate` draws from: of a network, parameters, degrees or a file."""

from __future__ import annotations

import re
import warnings
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from subconf.cli.conditions import load_conditions
from subconf.cli.generate.arguments import (
    benchmark_parameters,
    benchmark_size,
    is_look_alike,
    is_sharded,
)
from subconf.cli.network import load_blocks, load_network, reading_options
from subconf.cli.options import load_model
from subconf.ensembles.base import Ensemble, Model
from subconf.ensembles.canonical.model import Canonical
from subconf.ensembles.conditioned.model import Conditioned
from subconf.ensembles.microcanonical.model import Microcanonical
from subconf.errors import SubconfError
from subconf.io.registry import writable_format
from subconf.io.streams import suffix
from subconf.look_alikes.fit import LookAlike, look_alike
from subconf.look_alikes.hypergraph import HypergraphLookAlike
from subconf.measures.survey import Survey
from subconf.models.benchmarks.model import Benchmark, benchmark
from subconf.models.reciprocal import Reciprocal
from subconf.significance.nulls import NULLS, named_null
from subconf.significance.request import Request
from subconf.structure.attributes import as_labels
from subconf.structure.configuration import Configuration
from subconf.structure.graph import Graph

_PROJECTED = re.compile(r"(; )?took the projection of [\d,]+ hyperedges?")


class Source(NamedTuple):
    """The model before it is scaled, and the real network if there is one."""

    model: Model
    network: Graph | None = None

    @property
    def real(self) -> Graph | Configuration | Survey | None:
        """What the summary compares a sample with."""
        if isinstance(self.model, HypergraphLookAlike):
            return self.model._source.real
        if isinstance(self.model, LookAlike) and self.network is None:
            return self.model.report._real_survey()
        return self.network


def source_of(given: Namespace, seed: int) -> Source:
    if given.network is not None:
        network = _load(given)
        return Source(_like(given, network, seed), network)
    if (n_vertices := benchmark_size(given)) is not None:
        parameters = benchmark_parameters(given)
        return Source(benchmark(n_vertices, **parameters, rng=seed, threads=given.threads))
    if given.degrees is not None:
        return Source(_from_degrees(given))
    model: Model = load_model(given.model)
    if isinstance(model, LookAlike | HypergraphLookAlike | Benchmark):
        return Source(model)
    assert isinstance(model, Ensemble)
    return Source(_with_true_labels(model))


def _load(given: Namespace) -> Graph:
    """Read the network. A look-alike keeps the hyperedges, so it needs no warning of their loss."""
    if given.hyperedges and given.format is None and suffix(given.network) not in (".hif", ".json"):
        given.format = "hyperedges"
    with warnings.catch_warnings(record=True) as caught:
        network = load_network(given)
    for warning in caught:
        text = str(warning.message)
        if is_look_alike(given):
            text = _PROJECTED.sub("", text)
        if not text.endswith(": "):
            warnings.warn(text, warning.category, stacklevel=1)
    return network


def _like(given: Namespace, network: Graph, seed: int) -> Model:
    blocks = load_blocks(given.blocks, network)
    if is_look_alike(given):
        data = network if network.hyperedges is None else network.hyperedges
        return look_alike(data, rng=seed, threads=given.threads, blocks=blocks, mixing=given.mixing)
    conditions = load_conditions(given, network)
    if (keep := given.keep or ("auto" if conditions else "degrees")) not in NULLS:
        raise SubconfError(f"what to keep must be one of {', '.join(NULLS)}, not {keep!r}")
    request = Request(
        network,
        blocks,
        canonical=given.canonical,
        rng=seed,
        threads=given.threads,
        sweeps=given.sweeps,
        **conditions,
    )
    model = named_null(keep, request).model
    if isinstance(model, Ensemble):
        return _with_true_labels(model)
    if given.edges or given.save_model or is_sharded(given):
        raise SubconfError(
            "this null draws networks of the real one's size only, so it takes no --edges, "
            "--shards or --save-model"
        )
    if isinstance(model, Conditioned | Reciprocal):
        model._attributes = as_labels(model._attributes, blocks)
    return model


def _with_true_labels(model: Ensemble) -> Ensemble:
    return model._with_attributes(as_labels(model._attributes, model.constraints.blocks))


def _from_degrees(given: Namespace) -> Ensemble:
    from subconf.io.tables.degrees import read_degrees

    table = read_degrees(given.degrees, **reading_options(given))
    if table.blocks is not None:
        raise SubconfError(
            f"{given.degrees} has blocks, but degrees alone do not say how blocks are joined"
        )
    if given.canonical:
        return Canonical(table.degrees, names=table.names)
    model = Microcanonical(table.degrees, names=table.names)  # Its errors are not about overlaps.
    if not _is_disjoint(given):
        return model
    with naming_overlap(given):
        return Microcanonical(constraints=model.constraints, disjoint=True)


def _is_disjoint(given: Namespace) -> bool:
    """A graph has the degrees that its atoms add up to only if no two copies share an edge."""
    if given.disjoint is not None:
        return bool(given.disjoint)
    return is_sharded(given) or not writable_format(given.output, given.to).hyperedges


@contextmanager
def naming_overlap(given: Namespace) -> Iterator[None]:
    """Where a table may have failed only because copies are kept apart, name the option."""
    try:
        yield
    except SubconfError as error:
        if given.degrees is None or given.canonical or given.disjoint is not None:
            raise
        if not _is_disjoint(given):
            raise
        raise SubconfError(
            f"{error} (no two copies may share an edge, unless you give --overlap)"
        ) from None
