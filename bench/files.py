"""What bench/everything.py does not time about files: python bench/files.py [PART...]

The part `hypergraphs` shows how reading grows with the size of the hyperedges, and `commands` times
whole programs on a small file. One thread, CPU time.
"""

import compileall
import itertools
import os
import resource
import subprocess
import sys
import tempfile
import tracemalloc
import warnings
from functools import partial
from pathlib import Path

import numpy as np
from common import duration, poisson, report, seconds

import subconf as sc


def network(n_edges: int) -> sc.Graph:
    return sc.models.configuration(poisson(n_edges // 5, 10)).sample(1).project()


def hypergraphs(folder: Path) -> None:
    """Reading must be linear in the file: doubling the largest size makes it four times as long."""
    rng, paths = np.random.default_rng(0), []
    for largest in 200, 400, 800:
        rows = (" ".join(map(str, rng.choice(1000, k, False))) for k in range(2, largest + 1))
        paths.append(path := folder / f"sizes-2-to-{largest}.hyperedges")
        path.write_text("\n".join(rows))
    paths.append(path := folder / "million-edges.hif")
    sc.write(network(1_000_000), path, threads=1)
    for path, read in itertools.product(paths, [sc.read_hypergraph, sc.read]):
        taken = seconds(partial(read, path), 1)
        tracemalloc.start()
        read(path)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(
            f"{read.__name__} {path.name}, {path.stat().st_size / 1e6:.2f} MB: {duration(taken)}, "
            f"{peak / 1e6:.0f} MB allocated at most"
        )


def program(*arguments: str) -> float:
    def clock() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    run = partial(subprocess.run, [sys.executable, *arguments], capture_output=True, check=True)
    return seconds(run, 3, clock)


def commands(folder: Path) -> None:
    """Whole programs on 2,000 edges. igraph imports Matplotlib wherever that is installed."""
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    compileall.compile_dir(sc.__path__[0], quiet=1)  # As in an installed package.
    source, out = str(folder / "in.txt"), str(folder / "out.txt")
    np.savetxt(source, network(2_000).edges, "%d")
    print(f"  import numpy alone: {duration(program('-c', 'import numpy'))}")
    read = f"import igraph; g = igraph.Graph.Read_Edgelist({source!r}, directed=False); "
    rewire, write = "g.rewire(10 * g.ecount())", f"g.write_edgelist({out!r})"
    for words, code in [
        (["convert", source, "-o", out], write),
        (["count", source], "g.motifs_randesu(4)"),
        (
            ["compare", source, "--samples", "20"],
            f"[({rewire}, g.motifs_randesu(3)) for _ in range(20)]",
        ),
        (["generate", "--like", source, "--keep", "degrees", "-o", out], f"{rewire}; {write}"),
    ]:
        ours = program("-m", "subconf", *words)
        report(f"subconf {words[0]}", ours, "igraph", program("-c", read + code))
        bare = "import sys; sys.modules['matplotlib'] = None; "
        report("", ours, "igraph without Matplotlib", program("-c", bare + read + code))


def main() -> None:
    warnings.simplefilter("ignore", sc.SubconfWarning)
    parts = sys.argv[1:] or ["hypergraphs", "commands"]
    with tempfile.TemporaryDirectory() as folder:
        if "hypergraphs" in parts:
            hypergraphs(Path(folder))
        if "commands" in parts:
            commands(Path(folder))


if __name__ == "__main__":
    main()
