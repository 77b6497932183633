"""Suffixes that name a format which subconf lacks. Such a file is not taken for an edge list."""

from __future__ import annotations

from functools import cache

# These could be misread as edge lists, so they are refused by name.
NOT_READ = {
    ending: name
    for name, endings in {
        "Trivial Graph Format (TGF)": ".tgf",
        "UCINET DL": ".dl",
        "NetDraw VNA": ".vna",
        "Graphviz DOT": ".dot .gv",
        "DIMACS": ".dimacs .gr .col .clq",
        "hMETIS": ".hgr",
        "LGL": ".lgl",
        "LEDA": ".gw .leda",
        "GUESS GDF": ".gdf",
        "Tulip": ".tlp",
        "graph6 or its relatives": ".g6 .s6 .d6 .graph6 .sparse6",
        "NetworkX's adjacency list": ".adjlist",
        "a spreadsheet other than .xlsx": ".xls .ods",
        "a NumPy array": ".npy",
        "MATLAB": ".mat",
        "a pickle": ".pkl",
        "an archive": ".zip .tar .tgz .zst",
        "a picture": ".png .pdf .svg",
    }.items()
    for ending in endings.split()
}

# Reading one of these fails by itself, unless the file does hold an edge list.
_NOT_WRITTEN = """
    .bin .pt .pth .h5 .hdf .hdf5 .h5ad .nc .zarr .safetensors .tfrecord .onnx .pb .dgl .jld .jld2
    .pickle .gpickle .picklez .joblib .rds .rda .rdata .sav .dta .sas7bdat .xlsb .numbers .docx
    .feather .arrow .ipc .orc .avro .msgpack .bson .cbor .db .sqlite .sqlite3 .duckdb .sql .lance
    .jsonl .ndjson .geojson .yaml .yml .toml .md .tex .ttl .nt .owl .shp .gpkg .cypher .graphson
    .gt .nkb .nkbg .sg .wsg .bel .adj .graphmlz .gephi .cx .cx2 .cyjs .cys .xgmml .gxl .lgf .nwb
    .chaco .mgraph .rb .hb .##h .##d .7z .rar .lz4 .lzma .zstd .br .z .tbz2 .txz .webp
"""


@cache
def names_another_format(ending: str) -> bool:
    """Whether other programs would expect a file with this suffix not to be an edge list."""
    if ending in NOT_READ or ending in _NOT_WRITTEN.split():
        return True
    if ending in ("", ".txt"):  # The usual ones do not wait for the import.
        return False
    from mimetypes import MimeTypes

    # A new instance has Python's own table, which is the same on every machine.
    return MimeTypes().types_map[True].get(ending, "text/plain") != "text/plain"
