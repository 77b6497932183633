"""Covers and times beside Wegner and Olhede's: python bench/inference.py INFERENCE_FOLDER [ENRON]

The folder holds their networks, targets.json and the scorer description_length.py. With
--unlimited, atoms may have any order. The scorer's search for the symmetries of a large
atom does not end, so subconf then supplies those.
"""

import argparse
import importlib
import json
import sys
import time
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from common import peak_bytes, report

import subconf as sc

THEIR_SECONDS = 237  # On netscience, at order 4.


def timed(graph: sc.Graph, **options: Any) -> tuple[sc.Fit, float]:
    start = time.process_time()
    fit = sc.decompose(graph, **options)
    return fit, time.process_time() - start


def load(folder: Path, target: dict[str, Any]) -> sc.Graph:
    return sc.Graph(
        np.loadtxt(folder / target["file"], int), target["vertices"], target["directed"]
    )


def supply_symmetries(scorer: Any) -> None:
    describe = scorer._atom

    def described(edges: Any, directed: bool) -> Any:
        atom = sc.Atom(edges, directed)
        if atom.order <= 8:
            return describe(edges, directed)
        tails, heads = map(set, zip(*edges, strict=True))
        orbits = [atom.orbits[orbit][0] for orbit in atom.orbit_of]
        roles = [(v in tails) + 2 * (v in heads) for v in range(atom.order)]
        rank = scorer._rank(scorer._graph(edges, directed))
        return scorer._Atom(atom.order, len(edges), atom.automorphisms, orbits, roles, rank)

    scorer._atom = described


def covers(folder: Path, targets: dict[str, Any], unlimited: bool, seed: int) -> None:
    sys.path.insert(0, str(folder))
    scorer, ratios = importlib.import_module("description_length"), []
    if unlimited:
        supply_symmetries(scorer)
    print(f"{'':27} seconds  atoms  variant     ours  theirs  uncorrected  theirs  saving")
    for name, target in targets.items():
        graph, variants = load(folder, target), target["variants"].values()
        fit, seconds = timed(
            graph, max_order=None if unlimited else target["max_atom_order"], rng=seed
        )
        cover = [(atom.edges, rows.tolist()) for atom, rows in fit.cover.items()]
        variant = fit.constrain.replace("counts", "homogeneous")
        terms = scorer.terms(graph.n_vertices, cover, variant, graph.directed)
        ours = sum(terms.values())
        plain = ours - terms["contractions"] - terms["repeats"]
        their_plain = min(v.get("published_uncorrected") or np.inf for v in variants)
        all_edges = min(v["all_edges"] for v in variants)
        ratios.append((all_edges - ours) / (all_edges - target["best"]))
        lost = "  LONGER" * (ours >= target["best"] or plain >= their_plain)
        print(
            f"{name:27} {seconds:7.1f} {len(cover):6}  {fit.constrain:8} {ours:7.0f} "
            f"{target['best']:7.0f} {plain:12.0f} {their_plain:7.0f} {ratios[-1]:6.2f}x{lost}",
            flush=True,
        )
    print(f"mean saving over the cover by single edges: {np.mean(ratios):.2f}x theirs")


def growth(graph: sc.Graph) -> None:
    model = sc.look_alike(graph, rng=1)
    small, large = (model.scaled(k).sample(rng=1).project() for k in (4, 40))
    seconds = [timed(g, rng=1, effort=0.1)[1] for g in (small, large)]
    print(
        f"effort 0.1: {small.n_edges:,} edges in {seconds[0]:.2f} s, {large.n_edges:,} in "
        f"{seconds[1]:.2f} s: {seconds[1] / seconds[0] / 10:.2f}x the time for each edge"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("enron", type=Path, nargs="?")
    parser.add_argument("--unlimited", action="store_true")
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    warnings.simplefilter("ignore", sc.SubconfWarning)
    targets = json.loads((given.folder / "targets.json").read_text())["networks"]
    covers(given.folder, targets, given.unlimited, given.seed)
    if given.unlimited:
        return
    netscience = load(given.folder, targets["netscience"])
    seconds = timed(netscience, max_order=4, rng=given.seed)[1]
    report("netscience, order 4", seconds, "their code, as recorded", THEIR_SECONDS, 1000)
    if given.enron:
        fit, seconds = timed(sc.read(given.enron), rng=given.seed)
        print(f"email-Enron: {fit} in {seconds:.0f} s; peak {peak_bytes() / 2**20:.0f} MiB")
        growth(load(given.folder, targets["collins_yeast"]))


if __name__ == "__main__":
    main()
