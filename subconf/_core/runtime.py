"""Settle a call's threads, seed and memory before it enters a C kernel.

A container or a batch system may allow a process fewer cores and less memory than the machine has.
The proclimits library reads those limits: cgroups on Linux, and job objects on Windows. Importing
it takes longer than a small job does, so it is asked only by a large job, and only once.
"""

from __future__ import annotations

import math
import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from functools import cache
from numbers import Integral
from typing import TYPE_CHECKING, TypeAlias, TypeVar

import numpy as np

from subconf._core.seeds import first_bits
from subconf.errors import OutOfMemory, SubconfError

if TYPE_CHECKING:
    from concurrent.futures import Future

Seed: TypeAlias = (
    "int | Sequence[int] | np.random.SeedSequence | np.random.BitGenerator"
    " | np.random.Generator | None"
)
Item = TypeVar("Item")
Result = TypeVar("Result")

_MAX_THREADS = 256  # The same as SC_MAX_THREADS in csrc/base/run.h.
_SMALL_JOB = 1 << 16  # Edges or stubs. Kernels start few threads for fewer, and end soon.
_ALWAYS_FITS = 1 << 26  # Bytes. Python with NumPy needs about as much to start.
_DRAWN = 0x9E3779B97F4A7C15  # The high bits that mark the seeds of `sample_seeds`.
_worker = threading.local()  # It has the event `cancelled` in the threads of `ordered_map`.


def whole_number(value: object, what: str, least: int = 0) -> int:
    """Return `value` as an int, or refuse it if it is below `least` or not a whole number.

    A float such as 1e6 is accepted, and True is not. `what` names the value in the message.
    """
    if type(value) is int and value >= least:
        return value
    if isinstance(value, float | np.floating) and value.is_integer():
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise SubconfError(f"{what} must be a whole number of at least {least}, not {value!r}")
    return int(value)


def thread_count(threads: int | None, size: float = math.inf) -> int:
    """Return the caller's `threads`, or by default the number of cores that this process may use.

    `size` is about the number of edges or stubs in the job. A small job gains nothing by asking the
    system for its limits, so it takes the cores that the first small job found.
    """
    if threads is not None:
        return min(whole_number(threads, "threads", 1), _MAX_THREADS)
    if hasattr(_worker, "cancelled"):
        return 1
    if size < _SMALL_JOB:
        return _first_cores()
    return min(cores, _core_quota()) if (cores := _cores()) > 1 else 1


def _cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MAX_THREADS)


_first_cores = cache(_cores)


@cache
def _core_quota() -> int:
    """The cores' worth of processor time that this process may use, rounded up."""
    import proclimits

    return math.ceil(proclimits.get_cpu_limit() or _MAX_THREADS)


def generator(rng: Seed) -> np.random.Generator:
    """NumPy's generator for `rng`; a Generator is returned itself."""
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError) as error:
        raise SubconfError(f"{rng!r} cannot seed a random generator: {error}") from None


def draw_seed(rng: Seed) -> int:
    """The 64 bits from which a kernel derives all of its random streams."""
    if rng is None:
        return int.from_bytes(os.urandom(8))
    if type(rng) is int:
        if not rng >> 64:
            return first_bits(rng)  # The same bits as below, without the cost of a Generator.
        if rng >> 128 == _DRAWN:
            return rng % (1 << 64)
    return int(generator(rng).integers(1 << 64, dtype=np.uint64))


def sample_seeds(n: int, rng: Seed) -> range:
    """The seed of each of `n` independent samples, wherever it is drawn.

    The seeds are consecutive integers. That is safe because a kernel hashes its seed. Their high
    bits tell `draw_seed` to pass them on as they are.
    """
    first = _DRAWN << 128 | draw_seed(generator(rng))
    return range(first, first + whole_number(n, "the number of samples"))


def check_cancelled() -> None:
    """Raise in a thread of `ordered_map` whose results are no longer wanted."""
    if hasattr(_worker, "cancelled") and _worker.cancelled.is_set():
        raise KeyboardInterrupt


def ordered_map(
    function: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Generator[Result, None, None]:
    """Yield ``function(item)`` for each item in order, computed a little ahead on several threads.

    Ctrl-C, or closing the generator, stops the running kernels. On those threads, calls into
    subconf use one thread by default.
    """
    if threads == 1:
        yield from map(function, items)
        return
    from concurrent.futures import ThreadPoolExecutor

    cancelled = threading.Event()
    pool = ThreadPoolExecutor(threads, initializer=lambda: setattr(_worker, "cancelled", cancelled))
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > 2 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        cancelled.set()
        pool.shutdown(cancel_futures=True)


def process_lock() -> threading.Lock:
    """A lock for a library's global state. A fork waits for it, so that no child finds it held."""
    lock = threading.Lock()
    if sys.platform != "win32":  # Windows has no fork.
        os.register_at_fork(
            before=lock.acquire, after_in_parent=lock.release, after_in_child=lock.release
        )
    return lock


def memory_limit() -> int:
    """Return the bytes that this process may hold, under the tightest limit that applies to it."""
    limits = [_shared_memory_limit()]
    if sys.platform != "win32":
        import resource

        kinds = resource.RLIMIT_AS, resource.RLIMIT_DATA  # These are what `ulimit` sets.
        limits += [resource.getrlimit(kind)[0] for kind in kinds]
    return min(limit for limit in limits if limit > 0)


@cache
def _shared_memory_limit() -> int:
    """The memory of the machine, or that of this process's container or batch job if it is less."""
    import proclimits

    budget = proclimits.get_memory_budget()
    machine = proclimits.get_machine_memory_bytes() or sys.maxsize
    return min(machine, budget.limit) if budget else machine


def require_memory(n_bytes: float, what: str) -> None:
    """Refuse, before anything is allocated, a request that cannot fit."""
    if n_bytes > _ALWAYS_FITS and n_bytes > (limit := memory_limit()):
        raise OutOfMemory(
            f"{what} needs about {n_bytes / 2**30:,.1f} GiB of memory, "
            f"and this process may use {limit / 2**30:,.1f} GiB"
        )
