"""Graphs, their conversions, files and saved models.

A peer marked "table only" or "matrix only" builds no graph, and so has the easier job.
"""

import gc
import itertools
import json
import pickle
from functools import partial
from pathlib import Path

import igraph
import networkx
import numpy as np
import openpyxl
import pandas
import pyarrow as pa
import scipy.io
import scipy.sparse
from pyarrow import csv, parquet

import subconf as sc
from features.cases import READ, command, feature, nk, optional
from subconf.io.tables.rows import write_rows

xgi = optional("xgi", "XGI")
pa.set_cpu_count(1)
EXCEL_ROWS = 2**20 - 1  # A sheet holds no more.
DENSE_VERTICES = 3000  # The cases of full matrices take the graph among so many vertices.


def plain(x):
    return x.graph


def named(x):
    return sc.Graph(x.graph.edges, names=[f"gene{i:x}" for i in range(x.n)])


def weighted(x):
    weights = np.random.default_rng(0).lognormal(size=x.graph.n_edges).round(4) + 1
    return sc.Graph(x.graph.edges, weights=weights.round(4))


def annotated(x):
    kinds = np.array(["sensory", "motor", "inter"])[x.blocks % 3]
    return sc.Graph(x.graph.edges, vertex_attributes={"kind": kinds, "group": x.blocks})


def corner(x):
    edges = x.graph.edges
    return sc.Graph(edges[edges.max(axis=1) < DENSE_VERTICES], min(x.n, DENSE_VERTICES))


def frame(graph):
    return pandas.DataFrame(graph.edges, columns=["source", "target"])


def table(graph):
    return pa.table(list(graph.edges.T.copy()), ["source", "target"])


def sparse_matrix(graph):
    return scipy.sparse.csr_matrix(graph.to_scipy())


def settled_networkx(graph):
    """A new NetworkX graph leaves a full garbage collection due, which no later call should pay."""
    result = graph.to_networkx()
    gc.collect()
    return result


def networkit(graph):
    ends = tuple(graph.edges.T.astype(np.uint64, order="C"))
    return nk.GraphFromCoo(ends, graph.n_vertices)


def hypergraph(graph):
    return xgi.Hypergraph(graph.edges.tolist())


# Graphs and conversions

FROM_ARRAY = {
    "igraph": lambda x: partial(igraph.Graph, edges=x.graph.edges),
    "igraph, from a list": lambda x: partial(igraph.Graph, x.n, x.graph.edges.tolist()),
}
feature(
    "Graph",
    lambda x: partial(sc.Graph, x.graph.edges),
    FROM_ARRAY | {"NetworKit, with no check": lambda x: partial(networkit, x.graph)},
)
feature(
    "Graph from pairs",
    lambda x: partial(sc.Graph, list(zip(*x.graph.edges.T.tolist(), strict=True))),
    {"igraph": lambda x: partial(igraph.Graph, list(zip(*x.graph.edges.T.tolist(), strict=True)))},
)
feature(
    "to_networkx",
    lambda x: x.graph.to_networkx,
    {"igraph": lambda x: x.graph.to_igraph().to_networkx},
)
feature(
    "from networkx",
    lambda x: partial(sc.as_graph, settled_networkx(x.graph)),
    {
        "igraph": lambda x: partial(igraph.Graph.from_networkx, settled_networkx(x.graph)),
        "NetworKit": lambda x: partial(nk.nxadapter.nx2nk, settled_networkx(x.graph)),
    },
)
feature("to_igraph", lambda x: x.graph.to_igraph, {"igraph": FROM_ARRAY["igraph"]})
feature(
    "from igraph",
    lambda x: partial(sc.as_graph, x.graph.to_igraph()),
    {"igraph, array only": lambda x: partial(edge_array, x.graph.to_igraph())},
)
feature(
    "to_scipy",
    lambda x: x.graph.to_scipy,
    {"igraph": lambda x: x.graph.to_igraph().get_adjacency_sparse},
)
feature(
    "from scipy",
    lambda x: partial(sc.as_graph, x.graph.to_scipy()),
    {"igraph": lambda x: partial(igraph.Graph.Adjacency, sparse_matrix(x.graph), "undirected")},
)
feature(
    "to_numpy",
    lambda x: corner(x).to_numpy,
    {"NetworkX": lambda x: partial(networkx.to_numpy_array, corner(x).to_networkx())},
)
feature(
    "from numpy",
    lambda x: partial(sc.as_graph, corner(x).to_numpy()),
    {"igraph": lambda x: partial(igraph.Graph.Adjacency, corner(x).to_numpy(), "undirected")},
)
feature(
    "read DataFrame",
    lambda x: partial(sc.read, frame(x.graph)),
    {"igraph": lambda x: partial(igraph.Graph.DataFrame, frame(x.graph), False)},
)
if nk:
    feature("from networkit", lambda x: partial(sc.as_graph, networkit(x.graph)))


def edge_array(graph):
    return np.array(graph.get_edgelist())


# Reading


def ours(suffix, make=plain):
    """A file that subconf wrote."""

    def file(x):
        sc.write(make(x), path := x.path("in" + suffix))
        return path

    return file


def without_comment(make):
    """An edge list without its first line, which igraph cannot skip."""

    def file(x):
        with open(path := ours(".txt", make)(x), "r+b") as stream:
            stream.readline()
            rest = stream.read()
            stream.seek(0)
            stream.write(rest)
            stream.truncate()
        return path

    return file


def spelled(suffix, *parts):
    """A file in a format that subconf only reads: texts, and lines for each vertex or edge."""

    def file(x):
        rows = {1: np.arange(1, x.n + 1)[:, None], 2: x.graph.edges + 1}
        with open(path := x.path("in" + suffix), "wb") as stream:
            for part in parts:
                if width := part.count("%s"):
                    write_rows(stream, part, rows[width], [None] * width)
                else:
                    stream.write(part.format(n=x.n).encode())
        return path

    return file


def workbook(x):
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in [["source", "target"], *x.graph.edges.tolist()]:
        sheet.append(row)
    book.save(path := x.path("in.xlsx"))
    return path


def too_many_rows():
    """No such file can exist, so the case is listed among the refusals."""
    raise sc.SubconfError(f"a sheet of a workbook holds at most {EXCEL_ROWS:,} edges")


def full_matrix(x):
    matrix = corner(x).to_numpy().astype(np.int8)
    with open(path := x.path("in.matrix"), "wb") as stream:
        write_rows(stream, " ".join(["%s"] * len(matrix)) + "\n", matrix, [None] * len(matrix))
    return path


def reads(name, file, peers, read=sc.read):
    def case(function):
        return lambda x: partial(function, file(x))

    feature(name, case(read), {label: case(function) for label, function in peers.items()})


def with_networkit(format):
    return lambda path: nk.readGraph(path, getattr(nk.Format, format))


NCOL = {"igraph": partial(igraph.Graph.Read_Ncol, directed=False)}
GML = spelled(
    ".gml",
    "graph [\n  directed 0\n",
    "  node [\n    id %s\n  ]\n",
    "  edge [\n    source %s\n    target %s\n  ]\n",
    "]\n",
)
GEXF = spelled(
    ".gexf",
    '<gexf xmlns="http://www.gexf.net/1.2draft" version="1.2">\n<graph>\n<nodes>\n',
    '<node id="%s"/>\n',
    "</nodes>\n<edges>\n",
    '<edge source="%s" target="%s"/>\n',
    "</edges>\n</graph>\n</gexf>\n",
)
reads(
    "read .txt",
    without_comment(plain),
    {"igraph": igraph.Graph.Read_Edgelist, "NetworKit": with_networkit("EdgeListSpaceZero")},
)
reads("read names", without_comment(named), NCOL)
reads("read weights", without_comment(weighted), NCOL)
reads(
    "read .txt.gz",
    ours(".txt.gz"),
    {"pandas, table only": partial(pandas.read_csv, sep=" ", comment="#")},
)
reads("read .csv", ours(".csv"), {"pyarrow, table only": csv.read_csv})
reads("read .parquet", ours(".parquet"), {"pyarrow, table only": parquet.read_table})
reads("read .graphml", ours(".graphml"), {"igraph": igraph.Graph.Read_GraphML})
reads("read weighted .graphml", ours(".graphml", weighted), {"igraph": igraph.Graph.Read_GraphML})
reads("read .gml", GML, {"igraph": igraph.Graph.Read_GML, "NetworKit": with_networkit("GML")})
reads("read .gexf", GEXF, {"NetworkX": networkx.read_gexf})
reads(
    "read .net",
    spelled(".net", "*Vertices {n}\n*Edges\n", "%s %s\n"),
    {"igraph": igraph.Graph.Read_Pajek},
)
reads(
    "read .sif",
    spelled(".sif", "%s\tpp\t%s\n"),
    {"pandas, table only": partial(pandas.read_csv, sep="\t", header=None)},
)
reads("read .mtx", ours(".mtx"), {"SciPy, matrix only": partial(scipy.io.mmread, spmatrix=False)})
reads("read .npz", ours(".npz"), {"SciPy, matrix only": scipy.sparse.load_npz})
reads("read .metis", ours(".metis"), {"NetworKit": with_networkit("METIS")})
reads("read .e", ours(".e"), {"igraph, without .v": igraph.Graph.Read_Edgelist})
reads(
    "read .hif",
    ours(".hif"),
    {
        "XGI": lambda path: xgi.read_hif(path),
        "json, table only": lambda path: json.loads(Path(path).read_bytes()),
    },
)
feature(
    "read .xlsx",
    lambda x: partial(sc.read, workbook(x)) if x.graph.n_edges <= EXCEL_ROWS else too_many_rows,
    {"pandas, table only": lambda x: partial(pandas.read_excel, workbook(x))},
)
reads(
    "read adjacency",
    full_matrix,
    {"igraph": igraph.Graph.Read_Adjacency, "NumPy, matrix only": np.loadtxt},
    partial(sc.read, format="adjacency", header=False),
)
reads(
    "read_hypergraph",
    ours(".hyperedges"),
    {"XGI": lambda path: xgi.read_edgelist(path)},
    sc.read_hypergraph,
)
reads(
    "read_degrees", lambda x: x.degree_table(), {"NumPy, table only": np.loadtxt}, sc.read_degrees
)


def vertex_table(x, graph):
    sc.write(graph, edges := x.path("in.csv"), vertices=(vertices := x.path("vertices.csv")))
    return edges, vertices


def igraph_with_vertices(edges, vertices):
    return igraph.Graph.DataFrame(pandas.read_csv(edges), False, pandas.read_csv(vertices), False)


def read_with_vertices(edges, vertices):
    return sc.read(edges, vertices=vertices)


feature(
    "read vertices",
    lambda x: partial(read_with_vertices, *vertex_table(x, annotated(x))),
    {"igraph and pandas": lambda x: partial(igraph_with_vertices, *vertex_table(x, annotated(x)))},
)
feature(
    "read_blocks",
    lambda x: partial(sc.read_blocks, vertex_table(x, annotated(x))[1], x.graph),
    {"pandas, table only": lambda x: partial(pandas.read_csv, vertex_table(x, annotated(x))[1])},
)


# Writing


def writes(name, suffix, peers, make=plain, write=lambda graph: partial(sc.write, graph)):
    """Each call writes a new file. A peer turns the graph into a function of the path."""

    def case(writer):
        def prepared(x):
            function, numbers = writer(make(x)), itertools.count()
            stem = x.path(f"{name} {id(writer)}")
            return lambda: function(f"{stem} {next(numbers)}{suffix}")

        return prepared

    feature(name, case(write), {label: case(writer) for label, writer in peers.items()})


def with_vertices(graph):
    return lambda path: sc.write(graph, path, vertices=f"{path}.csv")


def pandas_with_vertices(graph):
    edges, vertices = frame(graph), pandas.DataFrame(graph.vertex_attributes)
    return lambda path: (edges.to_csv(path, index=False), vertices.to_csv(f"{path}.csv"))


EDGE_LIST = {"igraph": lambda graph: graph.to_igraph().write_edgelist}
GRAPHML = {"igraph": lambda graph: graph.to_igraph().write_graphml}
writes("write .txt", ".txt", EDGE_LIST)
feature(
    "replace .txt",
    lambda x: partial(sc.write, x.graph, x.written(".txt")),
    {"igraph, in place": lambda x: partial(x.graph.to_igraph().write_edgelist, x.written(".txt"))},
)
writes(
    "write names",
    ".txt",
    {"igraph": lambda graph: partial(graph.to_igraph().write_ncol, weights=None)},
    named,
)
writes(
    "write weights",
    ".txt",
    {"igraph": lambda graph: partial(graph.to_igraph().write_ncol, names=None)},
    weighted,
)
writes("write .csv", ".csv", {"pyarrow": lambda graph: partial(csv.write_csv, table(graph))})
writes(
    "write .parquet",
    ".parquet",
    {"pyarrow": lambda graph: partial(parquet.write_table, table(graph))},
)
writes("write .graphml", ".graphml", GRAPHML)
writes("write attributes .graphml", ".graphml", GRAPHML, annotated)
writes(
    "write .mtx",
    ".mtx",
    {
        "SciPy": lambda graph: partial(
            scipy.io.mmwrite, a=graph.to_scipy(), field="pattern", symmetry="symmetric"
        )
    },
)
writes(
    "write .npz",
    ".npz",
    {"SciPy, from a matrix": lambda graph: partial(scipy.sparse.save_npz, matrix=graph.to_scipy())},
)
writes(
    "write .metis",
    ".metis",
    {"NetworKit": lambda graph: partial(nk.graphio.METISGraphWriter().write, networkit(graph))},
)
writes("write .e", ".e", {"igraph, without .v": EDGE_LIST["igraph"]})
writes("write .hif", ".hif", {"XGI": lambda graph: partial(xgi.write_hif, hypergraph(graph))})
writes(
    "write .hyperedges",
    ".hyperedges",
    {"XGI": lambda graph: partial(xgi.write_edgelist, hypergraph(graph))},
)
writes("write vertices", ".csv", {"pandas": pandas_with_vertices}, annotated, with_vertices)


# Saved models and whole programs


def pickled(x):
    with open(path := x.path("in.pickle"), "wb") as stream:
        pickle.dump(x.graph.to_igraph(), stream)
    return path


feature(
    "save",
    lambda x: partial(x.model().save, x.path("out.subconf")),
    {"igraph, a pickled graph": lambda x: partial(x.graph.to_igraph().write_pickle, x.path("out"))},
)
feature(
    "load",
    lambda x: partial(sc.load, x.saved()),
    {"igraph, a pickled graph": lambda x: partial(igraph.Graph.Read_Pickle, pickled(x))},
)
feature("import subconf", lambda x: "import subconf", {"numpy": lambda x: "import numpy"})
feature(
    "subconf convert",
    lambda x: command("convert", x.bare(), "-o", x.path("out.txt")),
    {"igraph": lambda x: READ(x.bare()) + f"g.write_edgelist({x.path('out.txt')!r})"},
)
