"""Read and write the sparse matrices of `scipy.sparse.save_npz`.

The file is a ZIP archive. subconf adds one member, which SciPy ignores, for the direction and the
names.
"""

from __future__ import annotations

import io
import json
import shutil
import zipfile
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from subconf.errors import SubconfError
from subconf.io.archive import ZIP_DAMAGE
from subconf.io.formats.edge_list_writer import EdgeRows, refuse_layers
from subconf.io.records import Options, Records
from subconf.io.tables.labels import text_names
from subconf.io.tables.numbering import numbered_names
from subconf.structure.arrays import value_array, vertex_count
from subconf.structure.graph import Graph
from subconf.structure.matrices import equals_transpose
from subconf.structure.names import vertex_names

_MEMBER = "subconf.json"


def read_npz(stream: IO[bytes], options: Options) -> Records:
    """Read a matrix. It is undirected if it is symmetric, and bipartite if it is not square."""
    from scipy.sparse import coo_array, load_npz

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
    rows = stored.tocsr().astype(np.float64)
    rows.sum_duplicates()
    rows.eliminate_zeros()
    if options.weight is False:
        rows.data[:] = 1
    matrix = coo_array(rows)
    edges, weights = np.column_stack(matrix.coords).astype(np.int32), matrix.data
    records = Records(edges, names, False)
    if n_rows != n_columns:
        edges[:, 1] += n_rows
        records.set_sides(names, numbered_names(0, n_columns), marked=True)
    elif directed or not equals_transpose(rows):
        records.directed = True
    else:
        once = edges[:, 0] <= edges[:, 1]
        records.edges, weights = edges.compress(once, axis=0), weights.compress(once)
    records.weights = weights if (weights != 1).any() else None
    if listed:
        records.names = value_array(listed)
        vertex_names(records.names, n_vertices)
    return records


def write_npz(graph: Graph, stream: IO[bytes], threads: int) -> None:
    """Write the adjacency matrix in compressed rows. Loops are on its diagonal."""
    from scipy.sparse import csr_array, save_npz

    refuse_layers(graph, "a matrix")
    ends, _, weights = EdgeRows.of(graph)
    entries: NDArray[Any] = np.ones(len(ends), np.int64) if weights is None else weights
    if not graph.directed:
        ends = np.concatenate([ends, graph.edges[:, ::-1]])
        entries = np.concatenate([entries, entries[: graph.n_edges]])
    stored, packed = io.BytesIO(), io.BytesIO()
    save_npz(stored, csr_array((entries, tuple(ends.T)), (graph.n_vertices,) * 2), False)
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
