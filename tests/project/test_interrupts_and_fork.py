"""Ctrl-C, threads and fork."""

import faulthandler
import multiprocessing
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import count, takewhile

import networkx as nx
import numpy as np
import pytest

import subconf as sc


@cache
def regular(n_vertices, degree):
    return sc.models.configuration(np.full(n_vertices, degree))


@cache
def graph(n_vertices, degree):
    return regular(n_vertices, degree).sample(0, sweeps=0).project()


def write_and_read(folder):
    sc.write(graph(200_000, 10), folder / "a.txt")
    return lambda threads: sc.read(folder / "a.txt")


def paths_beside_edges():
    """One thread waits for another, which often swaps two vertices within one copy."""
    stubs = {"path-3": 24, "path-4": 32, "edge": 140_000}
    return sc.Microcanonical({atom: 1 * (np.arange(140_000) < n) for atom, n in stubs.items()})


def ready(call, *inputs):
    return lambda threads: call(*inputs, threads)


# Each prepares its input, and gives the long call. Several would run for hours.
LONG_CALLS = {
    "chain": lambda _: lambda threads: regular(1000, 3).sample(0, threads, sweeps=1e12 / 3000),
    "parts": lambda _: ready(lambda m, t: m.sample(0, t, sweeps=1e9), paths_beside_edges()),
    "samples": lambda _: lambda threads: all(regular(1000, 3).samples(10**12, 0, threads)),
    "census": lambda _: ready(lambda g, t: sc.count_motifs(g, 5, threads=t), graph(2000, 400)),
    "search": lambda _: ready(
        lambda g, t: sc.count_motifs(g, atoms=["cycle-12"], threads=t, max_hours=np.inf),
        graph(1000, 30),
    ),
    "walk": lambda _: ready(
        lambda g, t: sc.count_motifs(g, 6, labels=np.arange(1000) % 3, threads=t, max_hours=np.inf),
        graph(1000, 100),
    ),
    "decomposition": lambda _: ready(
        lambda g, t: sc.count_motifs(g, 6, threads=t), graph(1000, 100)
    ),
    "compare": lambda _: ready(
        lambda g, t: sc.compare(g, samples=10**6, threads=t), graph(1000, 30)
    ),
    "decompose": lambda _: ready(lambda g, t: sc.decompose(g, rng=0), graph(2000, 400)),
    "look_alike": lambda _: ready(lambda g, t: sc.look_alike(g, 0).constraints, graph(2000, 400)),
    "matching": lambda _: ready(lambda m, t: m.sample(0, t), regular(4_000_000, 4)),
    "canonical": lambda _: (
        lambda threads: sc.Canonical(counts={"edge": 3e7}, n_vertices=10**7).sample(0, threads)
    ),
    "write": lambda folder: ready(
        lambda g, t: sc.write(g, folder / "a.txt.xz", threads=t), graph(200_000, 10)
    ),
    "read": write_and_read,
}


@pytest.mark.slow
@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("name", LONG_CALLS)
def test_ctrl_c_stops_a_long_call_and_the_next_one_works(tmp_path, name, threads):
    call, expected = LONG_CALLS[name](tmp_path), regular(1000, 3).sample(1).slots
    before, files = set(threading.enumerate()), list(tmp_path.iterdir())
    previous = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    faulthandler.dump_traceback_later(120, exit=True, file=2)  # In place of a hang.
    try:
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(
                signal.ITIMER_VIRTUAL, 0.02 if name in ("matching", "read", "canonical") else 0.2
            )
            call(threads)
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)
        faulthandler.cancel_dump_traceback_later()
    assert set(threading.enumerate()) <= before and list(tmp_path.iterdir()) == files
    assert np.array_equal(regular(1000, 3).sample(1).slots, expected)


def whole_job(models, folder, seed):
    """A result that every part of the library has a hand in."""
    small = sc.look_alike(nx.karate_club_graph(), seed).sample(seed).project()
    samples = [model.sample(seed, 2).project(threads=2) for model in models]
    for suffix in ("txt", "parquet"):
        sc.write(samples[0], folder / f"{seed}.{suffix}", threads=2)
        samples.append(sc.read(folder / f"{seed}.{suffix}"))
    return (
        [sample.edges.tobytes() for sample in samples],
        sc.count_motifs(samples[1], 4, threads=2).to_dict(),
        sc.compare(small, samples=8, rng=seed, threads=2)["triangle"].mean,
        sc.Atom(small.edges.tolist()).automorphisms,
    )


def new_models():
    degrees = {"edge": np.full(60_000, 4), "triangle": np.full(60_000, 1)}
    return sc.Microcanonical(degrees), sc.Canonical(degrees)


@pytest.mark.slow
def test_threads_that_share_models_get_what_one_thread_does(tmp_path):
    shared, own = new_models(), new_models()
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda seed: whole_job(shared, tmp_path, seed), range(4)))
    assert found == [whole_job(own, tmp_path, seed) for seed in range(4)]


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_gets_what_its_parent_does(tmp_path):
    models = new_models()
    expected = whole_job(models, tmp_path, 1)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(whole_job, (models, tmp_path, 1)).get(120) == expected


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_fork_while_another_thread_finds_symmetries():
    stop = threading.Event()

    def busy():
        for seed in takewhile(lambda _: not stop.is_set(), count(2)):
            automorphisms(seed)

    thread = threading.Thread(target=busy)
    thread.start()
    try:
        for _ in range(5):
            with multiprocessing.get_context("fork").Pool(1) as pool:
                assert pool.apply_async(automorphisms, (1,)).get(60) == automorphisms(1)
    finally:
        stop.set()
        thread.join()


def automorphisms(seed):
    return sc.Atom(nx.random_labeled_tree(200, seed=seed).edges).automorphisms
