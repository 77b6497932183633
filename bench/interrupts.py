"""How long Ctrl-C may have to wait in each long call: python bench/interrupts.py

A timer ticks throughout each call. The wait is the longest CPU time that the main thread spent
without running the timer's handler. A call is cut short after a few seconds.
"""

import signal
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
from common import duration, poisson, power_law

import subconf as sc

CUT_AFTER = 3.0


def longest_wait(call: Callable[[], object]) -> float:
    ticks = [time.thread_time()]

    def tick(*_: object) -> None:
        ticks.append(time.thread_time())
        if ticks[-1] - ticks[0] > CUT_AFTER:
            signal.setitimer(signal.ITIMER_REAL, 0)
            raise KeyboardInterrupt

    signal.signal(signal.SIGALRM, tick)
    signal.setitimer(signal.ITIMER_REAL, 0.01, 0.01)
    try:
        call()
    except KeyboardInterrupt:
        pass
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
    return float(np.diff([*ticks, time.thread_time()]).max())


def main(folder: Path) -> None:
    degrees = {"edge": poisson(2_000_000, 6), "triangle": poisson(2_000_000, 2, 3)}
    model = sc.Microcanonical(degrees)
    config = model.sample(1)
    graph, observed = config.project(), sc.Microcanonical.from_configuration(config, multi=True)
    hubs = power_law(300_000, 2.3, 3)
    skewed = sc.models.configuration(hubs).sample(1, sweeps=0).project()
    sc.write(graph, folder / "a.txt")
    sc.write(graph, folder / "a.parquet")
    observed.save(folder / "model")
    calls = {
        "Microcanonical": lambda: sc.Microcanonical(degrees),
        "from_configuration": lambda: sc.Microcanonical.from_configuration(config),
        "sample": lambda: model.sample(1, 1),
        "sample by a chain": lambda: model.sample(1, 1, sweeps=1e6),
        "project": lambda: config.project(threads=1),
        "scaled": lambda: observed.scaled(4),
        "entropy": model.entropy,
        "log_probability": lambda: model.log_probability(config),
        "giant_component": model.giant_component,
        "Canonical's fit and sample": lambda: sc.Canonical(degrees).sample(1, 1),
        "count_motifs, size 4": lambda: sc.count_motifs(graph, 4, threads=1),
        "count_motifs, size 5, hubs": lambda: sc.count_motifs(skewed, 5, threads=1),
        "compare": lambda: sc.compare(graph, threads=1),
        "look_alike": lambda: sc.look_alike(graph, 1),
        "decompose": lambda: sc.decompose(skewed, rng=1),
        "write an edge list": lambda: sc.write(graph, folder / "b.txt", threads=1),
        "write Parquet": lambda: sc.write(graph, folder / "b.parquet"),
        "write GraphML": lambda: sc.write(graph, folder / "b.graphml", threads=1),
        "read an edge list": lambda: sc.read(folder / "a.txt"),
        "read Parquet": lambda: sc.read(folder / "a.parquet"),
        "save": lambda: observed.save(folder / "other"),
        "load": lambda: sc.load(folder / "model"),
    }
    print(f"{graph.n_edges:,} edges; {skewed.n_edges:,} with hubs (target: 1 s)")
    for name, call in calls.items():
        print(f"{name:<32}{duration(longest_wait(call)):>9}", flush=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore", sc.SubconfWarning)
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
