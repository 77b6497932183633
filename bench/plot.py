"""Draw the table that `everything.py --csv` writes: each feature's ratio to its fastest peer.

python bench/plot.py TABLE docs/figures/speed.png

It also prints the summary that docs/performance.md has, and the cases that need a look.
"""

import sys

import pandas as pd
from matplotlib.figure import Figure

COLUMNS = ["feature", "kind", "size", "ratio", "peer", "seconds", "memory"]
COLUMNS += ["deaf", "silent", "refusal", "growth"]
MARKS = {
    "sparse": ("o", "#0072b2"),
    "dense": ("s", "#e69f00"),
    "hubs": ("^", "#009e73"),
    "cliques": ("D", "#cc79a7"),
    "spatial": ("v", "#56b4e9"),
    "social": ("P", "#d55e00"),
}


def summarise(rows: pd.DataFrame) -> None:
    print("| Edges | Cases | Refused | Past the limit | With a peer | At least 2x | Median ratio |")
    for size, own in rows.groupby("size"):
        ratios = own.ratio[own.ratio > 0]
        counts = size, len(own), own.refusal.count(), own.seconds.isna().sum(), len(ratios)
        cells = *(f"{n:,}" for n in counts), (ratios >= 2).sum(), f"{ratios.median():.1f}"
        print("|", " | ".join(map(str, cells)), "|")
    largest = rows[rows["size"] == rows["size"].max()]
    print(f"At the largest size, growth from a tenth has the median {largest.growth.median():.1f}")
    print(f"The median call adds {largest.memory.median() / rows['size'].max():.0f} bytes an edge")
    for title, condition in {
        "Past the limit": "seconds != seconds",
        "Refused after over two seconds": "refusal == refusal and seconds > 2",
        "Over twice the linear growth": "growth > 20 and seconds > 1",
        "Deaf to Ctrl-C, or silent": "deaf > 1 or silent > 2",
    }.items():
        found = rows.query(condition)[[*COLUMNS[:3], "seconds", "growth", "deaf", "silent"]]
        print(f"\n{title}: {len(found)}\n{found.to_string(index=False) if len(found) else ''}")


def draw(rows: pd.DataFrame, picture: str) -> None:
    rows = rows.query("ratio > 0 and feature != 'import subconf'")
    order = rows.groupby("feature").ratio.median().sort_values().index
    libraries = rows.peer.str.extract(r"(\w+)", expand=False)
    peers = libraries.groupby(rows.feature).agg(lambda names: ", ".join(names.unique()))
    figure = Figure(figsize=(10, 1.2 + 0.22 * len(order)), layout="constrained")
    panels = figure.subplots(ncols=rows["size"].nunique(), sharex=True, sharey=True, squeeze=False)[
        0
    ]
    for axes, (size, own) in zip(panels, rows.groupby("size"), strict=True):
        axes.axvspan(0, 1, color="#f3f3f3")
        axes.axvline(2, color="#444444", linewidth=0.8, linestyle="--")
        for kind in rows.kind.unique():
            dots, (marker, colour) = own[own.kind == kind], MARKS[kind]
            axes.scatter(
                dots.ratio,
                order.get_indexer(dots.feature),
                16,
                colour,
                marker=marker,
                label=kind,
                alpha=0.85,
                zorder=3,
            )
        axes.set(xscale="log", title=f"{size:,} edges", ylim=(-0.7, len(order) - 0.3))
        axes.xaxis.set_major_formatter("{x:g}x")
        axes.grid(axis="y", color="#e4e4e4")
        axes.tick_params(labelsize=8)
    panels[0].set_xlim(rows.ratio.min() / 2, rows.ratio.max() * 2)
    panels[0].set_yticks(range(len(order)), [f"{name} ({peers[name]})" for name in order])
    figure.legend(
        *panels[0].get_legend_handles_labels(),
        loc="outside upper right",
        ncols=len(MARKS),
        frameon=False,
    )
    figure.supxlabel(
        "The peer's time over ours. In the grey the peer is faster; the dashes mark 2x.", size=10
    )
    figure.savefig(picture, dpi=100)


def main(table: str, picture: str) -> None:
    rows = pd.read_csv(table, names=COLUMNS).drop_duplicates(COLUMNS[:3], keep="last")
    summarise(rows)
    draw(rows, picture)


if __name__ == "__main__":
    main(*sys.argv[1:])
