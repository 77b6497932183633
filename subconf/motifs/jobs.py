"""A count that is planned but not yet run: its estimated time, its refusal and its progress.

Kernels measure their work in steps, and each method knows about how long one of its steps takes. So
an estimate depends on the input alone, and is the time that one core of a current computer needs.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Generic, TypeVar

from subconf._core.progress import Steps, progress_bar
from subconf._core.runtime import thread_count
from subconf.errors import SubconfError
from subconf.motifs.host import Host
from subconf.structure.configuration import Configuration
from subconf.structure.graph import Graph

Result = TypeVar("Result")
Later = TypeVar("Later")

MAX_HOURS = 1.0  # By default, a count that would take longer is refused.
QUICK_SECONDS = 0.05  # A count this quick needs no better method, and no progress bar.

# A count is quick if it takes at most so many steps, and so many more for each edge. It then takes
# about as long as its estimate would.
_QUICK_STEPS, _QUICK_STEPS_PER_EDGE = 1e7, 200
# The paths for a first estimate, for one where the degrees allow hours of work, and for the last.
_FEWEST_PATHS, _CAREFUL_PATHS, _MOST_PATHS = 32, 1024, 8192
_QUICK_PATHS = 64  # For a search that is known to be quick.
_HOURS_OF_STEPS = 1e12
_MOST_ESTIMATING_STEPS = 30_000_000
_UNITS = [("years", 365 * 86400), ("days", 86400), ("hours", 3600), ("minutes", 60), ("seconds", 1)]


@dataclass(slots=True)
class Job(Generic[Result]):
    """A function that counts, with estimates of its seconds and steps, which are 0 if it is quick.

    The function takes the number of threads, and a counter for its steps or None. Each of the
    `omitted` estimates a time that `seconds` leaves out, as too short to matter in one count.
    """

    run: Callable[[int, Steps | None], Result]
    seconds: float = 0.0
    steps: float = 0.0
    omitted: tuple[Callable[[], float], ...] = ()

    def omitted_seconds(self) -> float:
        """The time beyond `seconds`, which matters if the count is run for each of many samples."""
        return sum(estimate() for estimate in self.omitted)

    def then(self, function: Callable[[Result], Later]) -> Job[Later]:
        """The job whose result is this function of the present one's."""
        return Job(
            lambda threads, done: function(self.run(threads, done)),
            self.seconds,
            self.steps,
            self.omitted,
        )


def together(jobs: Sequence[Job[Result]]) -> Job[list[Result]]:
    """The job that runs these in turn."""
    if len(jobs) == 1:
        return jobs[0].then(lambda result: [result])
    return Job(
        lambda threads, done: [job.run(threads, done) for job in jobs],
        sum(job.seconds for job in jobs),
        sum(job.steps for job in jobs),
        tuple(estimate for job in jobs for estimate in job.omitted),
    )


def carry_out(
    job: Job[Result],
    network: Graph | Configuration,
    threads: int | None,
    max_hours: float,
) -> Result:
    """Run a job, showing the share done if it may be long, or refuse it if it is too long."""
    require_time(job.seconds, max_hours, "this count")
    n_edges = len(network.slots) if isinstance(network, Configuration) else network.n_edges
    n_threads = thread_count(threads, n_edges + job.steps)
    if job.seconds < QUICK_SECONDS:
        return job.run(n_threads, None)
    with progress_bar("Counting motifs", job.steps) as done:
        return job.run(n_threads, done)


def require_time(
    seconds: float, max_hours: float, what: str, instead: str = "choose smaller motifs"
) -> None:
    """Refuse work whose estimated time on one core is more than the caller allows."""
    is_number = type(max_hours) is float or isinstance(max_hours, Real)
    if not is_number or isinstance(max_hours, bool) or not max_hours > 0:
        raise SubconfError(f"max_hours must be a positive number, not {max_hours!r}")
    if seconds > 3600 * max_hours:
        enough = f"{float(f'{2 * seconds / 3600:.0e}'):g}"
        raise SubconfError(
            f"{what} would take about {_duration(seconds)} on one core; {instead}, or "
            f"allow it with max_hours={enough} (--max-hours {enough} on the command line)"
        )


def _duration(seconds: float) -> str:
    unit, length = next((entry for entry in _UNITS if seconds >= 1.5 * entry[1]), _UNITS[-1])
    value = float(f"{seconds / length:.2g}")
    return f"{value:,.0f} {unit}" if 10 <= value < 1e9 else f"{value:g} {unit}"


def estimated_steps(
    host: Host,
    order: int,
    from_paths: Callable[[int], float],
    connected: bool = True,
    even_if_quick: bool = False,
) -> float:
    """Estimate the steps of a search for sets of `order` vertices, or return 0 if it is quick.

    `from_paths` estimates them from a number of random paths down the search's tree. It is not
    called if the size or the degrees of the graph show that the search is quick, unless the
    estimate is wanted `even_if_quick`.
    """
    n_vertices, n_edges = host.graph.n_vertices, len(host.graph.edges)
    quick = _QUICK_STEPS + _QUICK_STEPS_PER_EDGE * n_edges
    if even_if_quick:
        return from_paths(_QUICK_PATHS) if n_edges else 0.0
    if connected and order <= 8 and 2 * n_edges * n_vertices ** max(order - 2, 0) < quick:
        return 0.0
    widest = max(len(host.degree_tally) - 1 if connected else n_vertices, 1)
    most = host.most_trees(order) if connected else widest**order
    if most < quick:
        return 0.0
    affordable = max(_MOST_ESTIMATING_STEPS // (order * widest), _FEWEST_PATHS)
    first = min(_CAREFUL_PATHS, affordable) if most > _HOURS_OF_STEPS else _FEWEST_PATHS
    steps = from_paths(first)
    n_paths = int(min(steps / (100 * order * widest), affordable, _MOST_PATHS))
    return steps if steps < quick or n_paths <= first else from_paths(n_paths)
