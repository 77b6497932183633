"""Every public feature beside its fastest installed peer, in CPU time on one core, on Linux.

    python bench/everything.py [--large] [--sizes N...] [--kinds KIND...] [--area AREA...]

Each case runs in a process of its own, with a time limit. A line gives our time; the memory that
the call added at its peak, or all that a whole program held; the time over that at a tenth of the
edges; and how many times faster we are than the peer. It ends with a remark if the call was deaf to
Ctrl-C for over a second, or showed no progress for over two. The worst gaps are repeated at the
end. Growth leaves out the time in the operating system, most of which goes to supplying fresh
memory, and varies tenfold on a virtual machine. A case is left out where its time on a smaller
input shows that it would pass the limit. `--csv` adds the figures to a table that bench/plot.py
draws.
"""

import argparse
import compileall
import csv
import ctypes
import gc
import importlib
import multiprocessing
import os
import random
import re
import resource
import signal
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import NamedTuple

from common import duration, seconds
from features import AREAS
from features.cases import FEATURES, MISSING, WARM_UPS
from inputs import KINDS, Input
from watch import Watch

import subconf

# Loaded once here, so that no call pays for an import. The whole programs do.
LIBRARIES = (
    "autograd networkx pandas pyarrow.csv pyarrow.parquet pynauty rich.progress scipy.io "
    "scipy.stats"
)
WATCH_PROGRAM = (
    f"import atexit, sys; sys.path.append({str(Path(__file__).parent)!r}); import watch; "
    "atexit.register(lambda w: print('Watched:', *w.stop()), watch.Watch()); "
)
PRINT_STATUS = "import atexit; atexit.register(lambda: print(open('/proc/self/status').read())); "
TOO_SLOW = "over the limit"
BRIEF_LIMIT = 5
PEER_LIMIT = 30  # No peer runs for more seconds than this.
HOPELESS = 3  # We are not tried where a smaller input predicts so many times the limit.
STARTUP = 1.0  # So many seconds of a case may not grow with its input.


class Timing(NamedTuple):
    seconds: float
    memory: int
    deaf: float = 0.0  # These two are the results of a `Watch`.
    silent: float = 0.0
    refusal: str = ""
    own_seconds: float = 0.0  # Those outside the operating system.


class Row(NamedTuple):
    text: str
    ratio: float | None  # 0 if we failed; None if we refused, or no peer ran.
    peer: str = ""
    seconds: float | None = None
    memory: int | None = None
    deaf: float | None = None
    silent: float | None = None
    refusal: str = ""
    growth: float | None = None


def peak(status: str) -> int:
    """Unlike `getrusage`, this can be reset, and a program does not inherit it."""
    return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", status)[-1])


def cpu_time(who: int = resource.RUSAGE_SELF) -> float:
    """Under a CPU limit, `time.process_time` moves only once a tick."""
    used = resource.getrusage(who)
    return used.ru_utime + used.ru_stime


def own_time(who: int = resource.RUSAGE_SELF) -> float:
    return resource.getrusage(who).ru_utime


def limit_cpu(limit: int) -> None:
    """End this process, or a program that it starts, after so many more seconds."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    hard = resource.getrlimit(resource.RLIMIT_CPU)[1]
    resource.setrlimit(resource.RLIMIT_CPU, (round(cpu_time() + limit), hard))


def time_call(call, ours: bool) -> Timing:
    status = Path("/proc/self/status")
    ctypes.CDLL(None).malloc_trim(0)  # Else the call could reuse freed memory unseen.
    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    before = peak(status.read_text())
    watch, started, own_start = Watch() if ours else None, cpu_time(), own_time()
    try:
        result = call()  # It is held, since the time to free it is not the call's.
    except subconf.SubconfError as error:
        return Timing(cpu_time() - started, 0, refusal=str(error))
    first, own = cpu_time() - started, own_time() - own_start
    waits = watch.stop() if watch else ()
    added = peak(status.read_text()) - before
    del result
    if not (repeats := min(int(0.3 / max(first, 1e-6)), 200)):
        return Timing(first, added, *waits, own_seconds=own)
    started, own_start = cpu_time(), own_time()
    best = min(first, seconds(call, repeats, cpu_time))
    own = best * (own_time() - own_start) / (cpu_time() - started)
    return Timing(best, added, *waits, own_seconds=own)


def time_program(code: str, ours: bool) -> Timing | str:
    before, own_before = cpu_time(resource.RUSAGE_CHILDREN), own_time(resource.RUSAGE_CHILDREN)
    words = [sys.executable, "-c", PRINT_STATUS + WATCH_PROGRAM * ours + code]
    done = subprocess.run(words, capture_output=True, text=True)
    spent = cpu_time(resource.RUSAGE_CHILDREN) - before
    if done.returncode in (-signal.SIGXCPU, 128 + signal.SIGXCPU):
        return TOO_SLOW
    if refusal := re.search(r"(?m)^(?:subconf: )?error: (.*)", done.stderr):
        return Timing(spent, 0, refusal=refusal[1])
    if done.returncode:
        return f"failed: {done.stderr[-80:]!r}"
    waits = re.findall(r"Watched: (.*)", done.stdout)[-1].split() if ours else ()
    own = own_time(resource.RUSAGE_CHILDREN) - own_before
    return Timing(spent, peak(done.stdout), *map(float, waits), own_seconds=own)


def work(case, data: Input, limit: int, ours: bool, pipe) -> None:
    os.setpgrp()
    for stream in (1, 2):  # Some peers print from C.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    try:
        limit_cpu(limit)
        call = case(data)
        limit_cpu(limit)
        pipe.send((time_program if isinstance(call, str) else time_call)(call, ours))
    except Exception as error:
        pipe.send(f"{type(error).__name__}: {error}"[:90])
    finally:
        os._exit(0)


def measure(case, data: Input, limit: int, ours: bool) -> Timing | str:
    """The timing of a case, or the reason that there is none."""
    receiver, sender = multiprocessing.Pipe(duplex=False)
    if not (child := os.fork()):  # A process of `multiprocessing` would show no progress.
        work(case, data, limit, ours, sender)
    sender.close()
    try:
        got = receiver.recv() if receiver.poll(30 * limit) else "hung"
    except EOFError:
        got = None
    finally:
        os.killpg(child, signal.SIGKILL)
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    return got or (TOO_SLOW if code == -signal.SIGXCPU else f"died ({code})")


class Bench:
    """Measures one input after another, from the smallest, and remembers what was slow."""

    def __init__(self, with_peers: bool) -> None:
        self.with_peers = with_peers
        self.pace: dict[tuple[str, ...], float] = {}  # Seconds an edge, on 10,000 edges or more.

    def time(self, name: str, who: str, case, data: Input, limit: int) -> Timing | str:
        key, size = (name, who, data.kind), data.graph.n_edges
        if who:
            limit = min(limit, PEER_LIMIT)
        if self.pace.get(key, 0) * size > (limit if who else HOPELESS * limit):
            return TOO_SLOW
        got = measure(case, data, limit, not who)
        if size > 9000 and (got == TOO_SLOW or isinstance(got, Timing)):
            spent = limit if got == TOO_SLOW else got.seconds
            self.pace[key] = max(spent - STARTUP, 0) / size
        return got

    def row(self, name: str, data: Input, tenth: Input | None, limit: int) -> Row:
        case, peers = FEATURES[name]
        # A brief try comes first, since a tenth of what is refused at once may run for long.
        ours = measure(case, data, BRIEF_LIMIT, ours=True)
        refused = isinstance(ours, Timing) and ours.refusal
        smaller = None if refused else tenth and self.time(name, "", case, tenth, limit)
        if ours == TOO_SLOW and limit > BRIEF_LIMIT:
            ours = self.time(name, "", case, data, limit)
        if isinstance(ours, str):
            known = (
                f"; {duration(smaller.seconds)} at a tenth" if isinstance(smaller, Timing) else ""
            )
            return Row(ours + known, 0.0)
        if ours.refusal:
            return Row(
                f"{duration(ours.seconds):>9} refused: {ours.refusal:.200}", None, "", *ours[:-1]
            )
        grew = isinstance(smaller, Timing) and smaller.own_seconds
        growth = ours.own_seconds / smaller.own_seconds if grew else None
        text = f"{duration(ours.seconds):>9} {ours.memory / 1e6:7.0f} MB "
        text += f"{f'x{growth:.1f}' if growth else '':>7}"
        ratio, best, versus = self.race(name, peers if self.with_peers else {}, data, limit, ours)
        remarks = f"   DEAF for {duration(ours.deaf)}" * (ours.deaf > 1)
        remarks += f"   SILENT for {duration(ours.silent)}" * (ours.silent > 2)
        return Row(text + versus + remarks, ratio, best, *ours[:-1], growth)

    def race(self, name: str, peers, data: Input, limit: int, ours: Timing):
        """Our ratio to the fastest peer, its label, and both as text."""
        results = {peer: self.time(name, peer, run, data, limit) for peer, run in peers.items()}
        times = {peer: got.seconds for peer, got in results.items() if isinstance(got, Timing)}
        if not times:
            return None, "", "".join(f"   {peer}: {why}" for peer, why in results.items())
        best = min(times, key=times.get)
        ratio = times[best] / ours.seconds
        return ratio, best, f" {ratio:8.2f}x  {best}, {duration(times[best])}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--sizes", type=int, nargs="*", default=[100, 100_000], help="in edges")
    parser.add_argument("--large", action="store_true", help="also 10 million edges")
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=list(KINDS))
    parser.add_argument("--area", nargs="+", choices=AREAS, default=AREAS)
    parser.add_argument("--no-peers", action="store_true")
    parser.add_argument("--inputs", help="a folder that keeps the inputs for the next run")
    parser.add_argument("--only", default="", help="the features that match this pattern")
    parser.add_argument("--limit", type=int, help="seconds a case: 5, or 30 past a million edges")
    parser.add_argument("--csv", default=os.devnull, help="a file to add the figures to")
    options = parser.parse_args()
    os.sched_setaffinity(0, {random.choice(sorted(os.sched_getaffinity(0)))})
    for library in LIBRARIES.split() + [f"features.{area}" for area in options.area]:
        importlib.import_module(library)
    compileall.compile_dir(subconf.__path__[0], quiet=1)  # As in an installed package.
    for warm_up in WARM_UPS:
        warm_up()
    gc.freeze()  # Else a collection in any case would copy all of these libraries' pages.
    if MISSING:
        print(f"Not installed: {', '.join(sorted(MISSING))}")
    gaps, bench = [], Bench(not options.no_peers)
    for size in options.sizes + [10**7] * options.large:
        limit = options.limit or (30 if size > 10**6 else 5)
        for kind in options.kinds:
            with tempfile.TemporaryDirectory() as folder, open(options.csv, "a", 1) as table:
                make = partial(Input, kind, scratch=folder, store=options.inputs or folder)
                data, tenth = make(size), make(size // 10) if size >= 1000 else None
                title = f"{kind}, {data.graph.n_edges:,} edges"
                print(f"\n{title:<32}     time     memory  growth  vs peer", flush=True)
                for name in filter(re.compile(options.only).search, FEATURES):
                    row = bench.row(name, data, tenth, limit)
                    print(f"{name:<32}{row.text}", flush=True)
                    csv.writer(table).writerow([name, kind, size, *row[1:]])
                    if row.ratio is not None and row.ratio < 2:
                        gaps.append((row.ratio, f"{title:<26}{name:<32}{row.text}"))
    print(f"\n{len(gaps)} cases failed or are under twice their peer. The worst:")
    print(*(line for _, line in sorted(gaps)[:30]), sep="\n")


if __name__ == "__main__":
    main()
