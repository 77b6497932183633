"""Motifs of six vertices and bipartite motifs, beside igraph, in CPU time on one thread.

    python bench/decomposition.py FOLDER [--threads]

FOLDER holds the real networks named below. Each time is followed by the estimate that chooses the
method, which shows how well `SECONDS_PER_STEP` in subconf/motifs/decomposition.py fits this
machine. With --threads, it only compares two threads with one, by the clock on the wall.
"""

import subprocess
import sys
import time
import warnings
from functools import partial
from pathlib import Path

import igraph
import numpy as np
from common import duration, report, seconds

import subconf as sc
from subconf.motifs.decomposition import decomposition_seconds
from subconf.motifs.host import Host
from subconf.motifs.published_numbers import bipartite_motifs

SIDES = ("insect", "plant")
FIRST_CALL = """
import sys, time, warnings
from subconf import count_motifs, read
warnings.simplefilter("ignore")
graph = read(sys.argv[1], directed=False)
started = time.process_time()
count_motifs(graph, 6, threads=1)
print(time.process_time() - started)
"""


def count(graph, **options):
    return partial(sc.count_motifs, graph, threads=1, **options)


def show(task, call, graph, atoms, per_vertex=False, labels=None):
    taken = seconds(call, 1)
    expected = decomposition_seconds(Host(graph), atoms, True, per_vertex, labels)
    print(f"{task:<44} {duration(taken):>9}   estimated {duration(expected)}", flush=True)


def beside_igraph(folder):
    path = folder / "yeastinter_st.txt"
    yeast = sc.read(path, directed=False)
    started = time.process_time()
    expected = yeast.to_igraph().motifs_randesu(6)
    theirs = time.process_time() - started
    for atom, ours in sc.count_motifs(yeast, 6).items():
        assert ours == expected[igraph.Graph(atom.edges).isoclass()], atom
    report("yeast, 6 vertices", seconds(count(yeast, size=6)), "igraph, 6 vertices", theirs, 50)
    first = float(subprocess.check_output([sys.executable, "-c", FIRST_CALL, path]))
    report("yeast, 6 vertices, first call of a process", first, "igraph, 6 vertices", theirs)

    matrix = np.loadtxt(folder / "celegans277matrix.csv", delimiter=",")
    worm = sc.Graph(np.argwhere(np.triu(matrix + matrix.T, 1)))
    theirs = seconds(partial(worm.to_igraph().motifs_randesu, 5), 1)
    report("C. elegans, 6 vertices", seconds(count(worm, size=6)), "igraph, 5 vertices", theirs, 10)


def with_hubs_and_cliques(folder):
    for name in ("as-733", "ca-GrQc"):
        graph = sc.read(folder / f"{name}.txt", directed=False)
        for per_vertex in (False, True):
            task = f"{name}, 6 vertices{', per vertex' * per_vertex}"
            call = count(graph, size=6, per_vertex=per_vertex)
            show(task, call, graph, sc.atoms.connected(6), per_vertex)
        show(f"{name}, star-6", count(graph, atoms="star-6"), graph, [sc.atoms.star(6)])


def bipartite(folder):
    matrix = np.loadtxt(folder / "robertson_1929_matr.txt.gz")
    web = sc.Graph(np.argwhere(matrix) + np.array([0, len(matrix)]))
    labels = np.repeat(SIDES, matrix.shape)

    def every_size(per_vertex):
        for size in range(2, 7):
            count(web, size=size, labels=labels, per_vertex=per_vertex)()

    ours = seconds(partial(every_size, False), 1)
    theirs = seconds(count(sc.read(folder / "facebook_combined.txt"), size=5), 1)
    report("Robertson, 44 motifs", ours, "20 x facebook, 5 vertices", 20 * theirs, 1)
    motifs = [atom for size in range(2, 7) for atom in bipartite_motifs(size, SIDES)]
    show("Robertson, 148 positions", partial(every_size, True), web, motifs, True, labels)
    path = sc.atoms.path(5).labelled((SIDES * 3)[:5])
    show("Robertson, path-5", count(web, atoms=path, labels=labels), web, [path], False, labels)


def two_threads(folder):
    for name in ("as-733", "ca-GrQc"):
        call = partial(sc.count_motifs, sc.read(folder / f"{name}.txt", directed=False), 6)
        one, two = (seconds(partial(call, threads=n), 1, time.perf_counter) for n in (1, 2))
        report(f"{name}, 6 vertices, two threads", two, "one thread", one)


if __name__ == "__main__":
    warnings.simplefilter("ignore", sc.SubconfWarning)
    parts = [beside_igraph, with_hubs_and_cliques, bipartite]
    for part in [two_threads] if "--threads" in sys.argv else parts:
        part(Path(sys.argv[1]))
