"""One network in shards, on a Dask cluster of this machine: memory, and two workers against one.

Run ``python bench/clusters.py [EDGES [FOLDER]]``. The default is a billion edges, which take
8 GB in the temporary folder until the run ends. Times are wall-clock times.
"""

import sys
import tempfile
import time
from pathlib import Path

from common import peak_bytes, power_law, report
from distributed import Client, SubprocessCluster

import subconf as sc


def degrees(stubs):
    """A power law with the mean 100."""
    return power_law(int(stubs) // 100, 2.5, 34)


def run(client, model, folder):
    started = time.perf_counter()
    written = sc.write_shards(model, folder, rng=0, executor=client)
    return written, time.perf_counter() - started


def main(n_edges, parent):
    few = min(n_edges, 10**8)
    models = {
        "UBCM": sc.models.ubcm(degrees(2 * few)),
        "triangles, merged": sc.Canonical({"triangle": degrees(few // 2)}),
    }
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with (
        tempfile.TemporaryDirectory(dir=parent) as temporary,
        SubprocessCluster(
            n_workers=2, worker_kwargs={"memory_limit": "2GiB"}, **options
        ) as cluster,
        Client(cluster) as client,
    ):
        client.upload_file(str(Path(__file__).with_name("common.py")))
        folder, times = Path(temporary, "network"), {}
        run(client, sc.models.ubcm(degrees(4e7)), folder)  # The workers import what they need.
        for name, model in models.items():
            times[name] = run(client, model, folder)
        written, seconds = run(client, sc.models.ubcm(degrees(2 * n_edges)), folder)
        size = sum(path.stat().st_size for path in folder.iterdir())
        peak = max(client.run(peak_bytes).values())
        print(
            f"{written.n_rows:,} edges on {written.n_vertices:,} vertices, two workers: "
            f"{seconds:.1f} s, {size / 1e9:.2f} GB in {written.n_files} files\n"
            f"peak memory: {peak / 2**30:.2f} GiB in a worker, "
            f"{client.run_on_scheduler(peak_bytes) / 2**30:.2f} GiB in the scheduler, "
            f"{peak_bytes() / 2**30:.2f} GiB in the caller (target 2 GiB)"
        )
        run(client, sc.models.ubcm([1, 1]), folder)  # Takes the large one off the disk.
        client.retire_workers(list(client.nthreads())[:1], close_workers=True)
        for name, model in models.items():
            written, both = times[name]
            task = f"{name}, {written.n_rows:,} edges"
            report(task, both, "one worker, against two", run(client, model, folder)[1], 1.7)


if __name__ == "__main__":
    main(int(float(sys.argv[1])) if sys.argv[1:] else 10**9, sys.argv[2] if sys.argv[2:] else None)
