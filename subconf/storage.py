"""Save and load models and configurations. `ensembles.file_format` writes and reads their parts."""

from __future__ import annotations

from types import NoneType
from typing import TYPE_CHECKING, Any

import numpy as np

from subconf._core.progress import shows_progress
from subconf.ensembles.base import Model
from subconf.ensembles.canonical.model import Canonical
from subconf.ensembles.constraints.arrays import checked_counts
from subconf.ensembles.constraints.from_data import POOLINGS
from subconf.ensembles.constraints.membership import meets
from subconf.ensembles.constraints.overlaps import refuse_clashes
from subconf.ensembles.file_format import (
    read_atoms,
    read_attributes,
    read_configuration,
    read_constraints,
    write_configuration,
)
from subconf.ensembles.kernel import Kernel
from subconf.ensembles.microcanonical.model import Microcanonical
from subconf.errors import SubconfError
from subconf.io.archive import Archive, field, read_archive, require
from subconf.io.streams import PathLike
from subconf.structure.arrays import vertex_count
from subconf.structure.configuration import Configuration
from subconf.structure.names import vertex_names

if TYPE_CHECKING:
    from subconf.look_alikes.hypergraph import HypergraphLookAlike

__all__ = ["load", "save"]

_HYPERGRAPH = "hypergraph look-alike"


def save(item: Model | Configuration, path: PathLike) -> None:
    """Write an ensemble or a configuration to a file that `load` reads.

    Parameters
    ----------
    item : Microcanonical, Canonical, HypergraphLookAlike or Configuration
        What to save. The file of a model that was made from a network's own edges or copies holds
        them, so share it only as you would the network. That of a look-alike holds no more than
        its samples show.
    path : str or path-like
        The file to write. If writing fails, an earlier file of this name stays as it was.

    Raises
    ------
    SubconfError
        If the item is a `Kernel`, whose functions cannot be saved.

    Examples
    --------
    >>> import subconf as sc
    >>> import tempfile
    >>> config = sc.Microcanonical(counts={"triangle": 2}, n_vertices=9).sample(rng=0)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     sc.save(config, f"{folder}/sample.subconf")
    ...     len(sc.load(f"{folder}/sample.subconf")["triangle"])
    2
    """
    if isinstance(item, Configuration):
        write_configuration(item, path)
    elif isinstance(item, Model) and hasattr(item, "save"):
        item.save(path)
    else:
        why = "it is no model or configuration"
        if isinstance(item, Kernel):
            why = "it holds functions"
        elif isinstance(item, Model):
            why = "it is made from a network; save that, and build the model again"
        raise SubconfError(f"a {type(item).__name__} cannot be saved, as {why}")


@shows_progress("Loading")
def load(path: PathLike) -> Microcanonical | Canonical | HypergraphLookAlike | Configuration:
    """Read the ensemble or the configuration that `save` wrote.

    Nothing in the file is run as code, and all of it is checked.

    Parameters
    ----------
    path : str or path-like
        The file to read.

    Returns
    -------
    Microcanonical, Canonical, HypergraphLookAlike or Configuration
        What was saved. A model gives the same sample for a seed as the saved one did. A `LookAlike`
        comes back with its report, and `LookAlike.save` says where its samples differ.

    Raises
    ------
    SubconfError
        If the file is truncated or damaged, or was written in a newer format.

    Examples
    --------
    >>> import subconf as sc
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     sc.save(sc.Canonical({"edge": [1.5] * 4}), f"{folder}/model.subconf")
    ...     sc.load(f"{folder}/model.subconf")
    <Canonical: 4 vertices, 1 atom, 3 copies, 1 pool>
    """
    with read_archive(path) as archive:
        manifest = archive.manifest
        kind = field(manifest, "kind", str)
        if kind == "look-alike":
            return _load_look_alike(archive)
        require(kind in ("configuration", "microcanonical", "canonical", _HYPERGRAPH), "'kind'")
        atoms = read_atoms(archive)
        n_vertices = vertex_count(field(manifest, "n_vertices", int))
        names = vertex_names(archive.values("names"), n_vertices)
        attributes = read_attributes(archive, n_vertices)
        whole = kind != "canonical"
        stored = archive.array("counts", np.int64 if whole else np.float64, len(atoms))
        counts = checked_counts(atoms, stored, whole)
        if kind in ("configuration", _HYPERGRAPH):
            config = read_configuration(archive, atoms, counts, n_vertices, names)
            config._attributes = attributes
            if kind == _HYPERGRAPH:
                from subconf.look_alikes.file_format import read_hypergraph_look_alike

                return read_hypergraph_look_alike(archive, config)
            config.method = field(manifest, "method", str, NoneType)
            return config
        constraints = read_constraints(archive, atoms, counts, n_vertices, names)
        multi = field(manifest, "multi", bool)
        if not whole:
            canonical = Canonical(constraints=constraints, multi=multi)
            return canonical if attributes is None else canonical._with_attributes(attributes)
        disjoint: Any = field(manifest, "disjoint", bool, str)
        model: Microcanonical
        if "report" in manifest:  # A look-alike that has constraints, and no network to fit.
            from subconf.look_alikes.fit import LookAlike
            from subconf.look_alikes.report import saved_report

            model = LookAlike(constraints=constraints, multi=multi, disjoint=disjoint)
            model.report = saved_report(manifest["report"])
        elif constraints.local_pools is not None and disjoint and manifest.get("start"):
            from subconf.look_alikes.first_release import SavedLookAlike

            model = SavedLookAlike(constraints=constraints, multi=multi, disjoint=disjoint)
        elif "benchmark" in manifest:
            from subconf.models.benchmarks.model import saved_benchmark

            model = saved_benchmark(manifest, constraints)
        else:
            model = Microcanonical(constraints=constraints, multi=multi, disjoint=disjoint)
        if field(manifest, "start", bool):
            model._start = read_configuration(archive, atoms, counts, n_vertices, names)
            require(meets(model._start, constraints), "the start, which breaks the constraints")
            refuse_clashes(model._start, multi, disjoint)
        if "inferred" in manifest:
            model._inferred = field(manifest, "inferred", str)
            require(model._inferred in POOLINGS, "'inferred'")
        return model if attributes is None else model._with_attributes(attributes)


def _load_look_alike(archive: Archive) -> Microcanonical:
    # These load the whole fit, which other models do not need.
    from subconf.look_alikes.file_format import read_look_alike, read_report
    from subconf.look_alikes.fit import LookAlike

    recipe, size, base, fit = read_look_alike(archive)
    return LookAlike._of(recipe, size, _base=base, _fit=fit, report=read_report(archive))
