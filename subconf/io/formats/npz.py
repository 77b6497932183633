"""Read and write the sparse matrices of `scipy.sparse.save_npz`.

The file is a ZIP archive. subconf adds one member, which SciPy ignores, for the direction and the
names.
"""

from __future__ import annotations

import io
import json
import shutil
import zipfile
from typing import IO

import numpy as np

from subconf.errors import SubconfError
from subconf.io.archive import ZIP_DAMAGE
from subconf.io.formats.edge_list_writer import refuse_layers
from subconf.io.records import Options, Records
from subconf.io.tables.labels import text_names
from subconf.io.tables.numbering import numbered_names
from subconf.structure.arrays import value_array, vertex_count
from subconf.structure.graph import Graph
from subconf.structure.matrices import entries_of
from subconf.structure.names import vertex_names

_MEMBER = "subconf.json"


def read_npz(stream: IO[bytes], options: Options) -> Records:
    """Read a matrix. It is undirected if it is symmetric, and bipartite if it is not square."""
    from scipy.sparse import load_npz

    data = stream.read()
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            declared = json.loads(archive.read(_MEMBER)) if _MEMBER in archive.namelist() else {}
        directed, listed = bool(declared.get("directed")), list(map(str, declared.get("names", ())))
        stored = load_npz(io.BytesIO(data))
        if hasattr(stored, "check_format"):  # SciPy's conversions trust the indices.
            stored.check_format(full_check=True)
        n_rows, n_columns = stored.shape
        if stored.dtype.kind not in "biuf" or not np.isfinite(stored.data).all():
            raise ValueError("its entries are not all real numbers")
    except (*ZIP_DAMAGE, TypeError, KeyError, AttributeError) as error:
        reason = "it holds other arrays" if "does not contain a sparse" in str(error) else error
        raise SubconfError(f"it is not a matrix from scipy.sparse.save_npz: {reason}") from None
    n_vertices = vertex_count(n_rows + n_columns * (n_rows != n_columns))
    names = numbered_names(0, n_rows)
    stored.data = stored.data.astype(np.float64, copy=False)  # Small integers could overflow.
    entries = entries_of(stored)
    if options.weight is False:
        entries.values[:] = 1
    directed = n_rows == n_columns and (directed or not entries.equals_transpose())
    if n_rows == n_columns and not directed:
        entries = entries.where(entries.rows <= entries.columns)
    records = Records(entries.edges(), names, directed)
    if n_rows != n_columns:
        records.edges[:, 1] += n_rows
        records.set_sides(names, numbered_names(0, n_columns), marked=True)
    records.weights = entries.values if (entries.values != 1).any() else None
    if listed:
        records.names = value_array(listed)
        vertex_names(records.names, n_vertices)
    return records


def write_npz(graph: Graph, stream: IO[bytes], threads: int) -> None:
    """Write the adjacency matrix in compressed rows. Loops are on its diagonal."""
    from scipy.sparse import save_npz

    refuse_layers(graph, "a matrix")
    stored, packed = io.BytesIO(), io.BytesIO()
    save_npz(stored, graph.to_scipy(weights=True, loops=True), False)
    names = [] if graph.names is None else text_names(graph.names)
    # SciPy's own compression takes five times as long as the quickest, and saves little more.
    with (
        zipfile.ZipFile(stored) as source,
        zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        for name in source.namelist():
            with source.open(name) as plain, archive.open(name, "w", force_zip64=True) as member:
                shutil.copyfileobj(plain, member)
        with archive.open(_MEMBER, "w", force_zip64=True) as member:
            member.write(json.dumps({"directed": graph.directed, "names": names}).encode())
    stream.write(packed.getbuffer())
