"""The comments that hold the names in Matrix Market and METIS, which only number the vertices."""

from __future__ import annotations

import json
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from subconf.errors import SubconfError
from subconf.io.tables.rows import json_table, write_rows
from subconf.structure.graph import Graph
from subconf.structure.names import vertex_names

FROM_ZERO = "% subconf: the names count from 0"
_NAME = "% name: "


def write_names(graph: Graph, stream: IO[bytes]) -> None:
    if graph.names is None:
        stream.write(f"{FROM_ZERO}\n".encode())
    else:
        vertices = np.arange(graph.n_vertices)[:, None]
        write_rows(stream, f'{_NAME}"%s"\n', vertices, [json_table(graph.names)])


def listed_names(comments: list[str], n_vertices: int) -> NDArray[Any] | None:
    """The names that the comments list, or None if they list none."""
    quoted = [line.removeprefix(_NAME) for line in comments if line.startswith(_NAME)]
    try:
        listed = json.loads(f"[{','.join(quoted)}]")
    except (ValueError, RecursionError) as error:
        raise SubconfError(f"the names in its comments are damaged: {error}") from None
    return vertex_names(list(map(str, listed)), n_vertices) if listed else None
