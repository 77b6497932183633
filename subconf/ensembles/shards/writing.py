"""Run the shards' tasks, and put their folder in place."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from subconf._core.progress import progress_bar, shows_progress
from subconf._core.runtime import Seed, generator, whole_number
from subconf.ensembles.base import Ensemble
from subconf.ensembles.executors import map_seeds
from subconf.ensembles.shards.plan import check_shardable, may_repeat_edges, plan_for
from subconf.ensembles.shards.source import OwnShards, Work
from subconf.ensembles.shards.tasks import Drawing, Merging, check_shared
from subconf.io.formats.parquet_shards import PartWriter, require_space, writing_folder
from subconf.io.streams import PathLike
from subconf.structure.attributes import Attributes
from subconf.structure.mixing import Mixing, check_sweeps

if TYPE_CHECKING:
    from concurrent.futures import Executor

SHARD_SIZE = 1 << 22
# A sample size for which `map_seeds` gives each shard its own task, and runs several at once.
_ONE_A_TASK = 1 << 20


class _Sizes(NamedTuple):
    n_vertices: int
    n_copies: int
    n_rows: int
    n_files: int


class Written(_Sizes):
    """The sizes of what `write_shards` wrote.

    Parameters
    ----------
    n_vertices : int
        The number of vertices, with the isolated ones.
    n_copies : int
        The number of copies in the sample.
    n_rows : int
        The number of rows in all files: edges, or copies if those were asked for.
    n_files : int
        The number of files that hold those rows.

    Attributes
    ----------
    mixing : Mixing or None
        How long the chain ran and why that is enough, or None for a canonical model. If parts of
        the model ran different chains, it describes the longest.
    """

    mixing: Mixing | None = None


@shows_progress("Writing shards")
def write_shards(
    model: Ensemble,
    folder: PathLike,
    rng: Seed = None,
    threads: int | None = None,
    *,
    executor: Executor | None = None,
    copies: bool = False,
    shard_size: int = SHARD_SIZE,
    sweeps: float | None = None,
) -> Written:
    """Draw one sample straight to a folder of Parquet files, without ever holding all of it.

    The files depend on the model, the seed and `shard_size`, and not on the workers. The folder
    appears only once it is complete. It may replace an earlier folder of shards, whose permissions
    it keeps, but nothing else, and never the working directory.

    Parameters
    ----------
    model : Canonical or Microcanonical
        A canonical model gives the same network as ``model.sample(rng)``. So does a microcanonical
        one that fits in one shard. A larger one cannot be `disjoint`, unless that forbids nothing
        more than repeated copies, as for single edges.
    folder : str or path-like
        The folder to write, on a file system that all workers share. `read` can open it, as can
        pandas, pyarrow and Dask.
    rng : int, numpy.random.Generator or None, optional
        The source of randomness. A seed gives the same result for any number of threads.
    threads : int, optional
        The number of threads: by default all usable cores, or one for each task of an executor.
    executor : concurrent.futures.Executor or dask.distributed.Client, optional
        The workers. By default this machine's threads do the work.
    copies : bool, default False
        Write a row for each copy, with its ``atom`` and its ``vertices``. By default a row is an
        edge of the projection, and an edge that several copies hold is written once.
    shard_size : int, default 4,194,304
        About the number of edges in each file. A task needs some 50 bytes of memory for each edge.
    sweeps : float, optional
        For exact degrees, run the chain for this many swaps for each stub, instead of the length
        that a pilot run would measure.

    Returns
    -------
    named tuple
        The numbers of vertices, copies, rows and files: `n_vertices`, `n_copies`, `n_rows` and
        `n_files`. Its attribute `mixing` says how long the chain ran, and why that is enough.

    Raises
    ------
    SubconfError
        If the model is a `Kernel`, or is `disjoint` and larger than a shard. Also if its degrees
        are so tight that no sample is found, or that the chain does not mix, within a budget.

    Examples
    --------
    >>> import tempfile
    >>> from subconf import Microcanonical, write_shards
    >>> model = Microcanonical({"edge": [1] * 1000})
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     write_shards(model, f"{folder}/network.parquet", rng=0).n_rows
    500
    """
    random, size = generator(rng), whole_number(shard_size, "shard_size", 1)
    check_sweeps(sweeps)

    def mapper(job: Callable[[int, int], Any], count: int) -> Iterator[Any]:
        results = map_seeds(job, range(count), _ONE_A_TASK, threads, executor)
        with closing(results), progress_bar(f"Passing over {count:,} shards", count) as done:
            for result in results:
                done[0] += 1
                yield result

    own: OwnShards | None = getattr(model, "_own_shards", lambda *_: None)(random, size)
    whole = check_shardable(model, size).constraints if own is None else own
    merged = not copies and own is None and may_repeat_edges(model)
    with writing_folder(folder) as staging:
        values = whole.atoms.orders if copies else 2 * whole.atoms.edge_counts
        require_space(staging, float((whole.counts * 1.0 * values).sum()) * (5 if merged else 1))
        list(mapper(partial(check_shared, staging), 1))
        work = Work(staging, mapper, random, size, sweeps)
        shards = plan_for(check_shardable(model, size), work) if own is None else own
        writer = PartWriter(staging, whole.atoms, whole.n_vertices, whole.names, len(shards))
        drawing = Drawing(shards, writer)
        task = drawing.spill_edges if merged else drawing.write_edges
        done = list(mapper(drawing.write_copies if copies else task, len(shards)))
        n_rows, mixing = sum(drawn.n_rows for drawn in done), _weakest(d.mixing for d in done)
        if merged:
            n_rows = sum(mapper(Merging(len(shards), writer, mixing).write_edges, len(shards)))
        writer.write_vertices(
            partial(_repeated, model._attributes) if own is None else own.attributes
        )
    written = Written(whole.n_vertices, sum(drawn.n_copies for drawn in done), n_rows, len(shards))
    written.mixing = mixing
    return written


def _weakest(records: Iterable[Mixing | None]) -> Mixing | None:
    """The record that stands for all shards: one that was not shown to mix, or the longest."""
    return max(
        filter(None, records),
        key=lambda record: (not record.shown, record.sweeps, record.basis != "exact"),
        default=None,
    )


def _repeated(attributes: Attributes, first: int, end: int) -> Attributes:
    """The attributes of a range of vertices, where a scaled model holds them once."""
    vertices = np.arange(first, end)
    return {key: values[vertices % max(len(values), 1)] for key, values in attributes.items()}
