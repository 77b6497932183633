"""Fuzz with atheris: python tests/fuzz.py readers|loader|constructors -max_total_time=60

Any input must give a valid result or a SubconfError.
"""

import contextlib
import importlib
import io
import json
import pkgutil
import resource
import sys
import tempfile
import warnings
import zipfile
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np

SUPPORT = Path(__file__).parent / "support"
ODD = [None, True, -1, 0.5, 2**31, 2**63, 10**30, float("nan"), float("inf"), "", "x", [], {}, [[]]]
ATOMS = ["edge", "triangle", "path-3", "cycle-4", "clique-1", "arc", "mutual", "030T", "0-1,2-3"]
ROWS = [(1, 2, 0.5), (2, 3, 2), (3, 1, 1.25), (3, 4, 7)]


def repeated(form):
    return "".join(form.format(*row) for row in ROWS)


# Examples beside those that `sc.write` makes. The records repeat, so that they are read in runs.
TEXTS = {
    "edgelist": [
        "% bip\n1 2 {'weight': 1}\n2 3 {}\n",
        "```\n| from | to |\n|---|---|\n| a | b |\n```",
    ],
    "csv": ["Title\npre;post;count;type\n" + repeated('"n{}";n{};1,5;directed\n')],
    "layers": ["% bip\nx 1 2\ny 2 3 {'w': 1}\n"],
    "gml": [
        "graph [ directed 1 "
        + "".join(f'node [ id {v} label "v{v}" x {v} ]\n' for v in range(1, 5))
        + repeated('edge [ source {} target {} weight {} layer "a" graphics [ w 1 ] ]\n')
        + "]"
    ],
    "gexf": [
        '<gexf><graph defaultedgetype="directed"><attributes class="node">'
        '<attribute id="0" title="x" type="float"><default>1</default></attribute></attributes>'
        + "".join(
            f'<node id="{v}" label="v{v}">'
            f'<attvalues><attvalue for="0" value="{v}"/></attvalues></node>'
            for v in range(1, 5)
        )
        + repeated('<edge source="{}" target="{}" weight="{}" kind="a"/>')
        + "</graph></gexf>"
    ],
    "pajek": [
        '*Vertices 3 1\n1 "a" 0.1 0.2 box ic Red\n*Arcs :1 "r"\n1 2 1\n*Edgeslist\n1 2 3\n'
        "*Matrix\n0 1\n*Partition p\n*Vertices 3\n1\n1\n2\n"
    ],
    "metis": ["3 2 111 2\n1 1 2 2 5\n1 1 2 1 5 3 1\n2 0 0 2 1\n"],
    "mtx": ["%%MatrixMarket matrix array real general\n2 3\n1\n0\n2\n0\n0\n1.5\n"],
    "sif": [repeated("{}\tpp\t{}\n"), "a pp b c\nb pd c\nd\n"],
    "adjacency": ["0 1 1\n1 0 0\n1 0 0\n", "Visits\n,x,y,Total\na,1,,1\nb,2,1,3\nTotal,3,1,4\n"],
    "hypergraph": ["a b c\nc d\n# isolated: e\n", "paper,author\np,a\np,b\nq,a\n"],
    "vertices": ["Title\nid;kind;size\na;x;1,5\nb c;y;NA\n7;x;2\nd;;3\n"],
    "degrees": ["name,edge,path-3:0,path-3:1,block\na,1,1,0,x\nb,1,0,2.5,y\n"],
    "blocks": ["node;block\na;1\nb c;1\n7;2\n", "x\ny\nx\n"],
    "memberships": ['a 1\na 2\n7 1\n"b c" 2\n'],
    "positions": ["name,x,y\na,0,1\nb c,1.5,2\n7,3,1\n"],
    "pairs": ["a,7\n7,b c\n"],
    "graphalytics vertices": ["0\n1\n2\n5\n"],
}
OPTIONS = [
    {},
    {"directed": True},
    {"directed": False, "weight": False},
    {"header": True},
    {"header": False, "comments": ""},
    {"columns": (1, 0)},
    {"bipartite": True},
    {"weight": "weight", "min_weight": 1},
    {"ignore_case": True, "missing": ["", "NA"]},
    {"delimiter": " ", "encoding": "cp1252"},
]


def check(result):
    """Pass a result through the checks of its constructor, and through the kernels."""
    import subconf as sc

    if result.n_vertices > 1000:
        return
    if isinstance(result, sc.Microcanonical | sc.Canonical):
        if result.constraints.counts.sum() > 400:
            return
        result = result.sample(0, 1)
    if isinstance(result, sc.HypergraphLookAlike):
        result = result.sample(0)
    try:
        if isinstance(result, sc.Configuration):
            for atom, rows in result.items():
                sc.Configuration({atom: rows}, result.n_vertices)
            result = result.project()
        sc.Graph(
            *(result.edges, result.n_vertices, result.directed, result.names, result.layers),
            vertex_attributes=result.vertex_attributes,
            weights=result.weights,
            loops=result.loops,
        )
    except sc.SubconfError as error:
        raise AssertionError("an invalid result was accepted") from error


def members_of(path):
    with zipfile.ZipFile(path) as file:
        return {name: file.read(name) for name in file.namelist()}


def zipped(members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as file:
        for name, member in members.items():
            file.writestr(name, member)
    return buffer.getvalue()


def readers(folder):
    """The first byte of an input chooses the reader, the second its options."""
    import openpyxl

    import subconf as sc
    from subconf.io.registry import FORMATS
    from subconf.io.tables.blocks import read_memberships
    from subconf.io.tables.conditions import read_pairs, read_positions

    names, path = ["a", "b c", "7"], folder / "input"
    graph = sc.Graph([(0, 1), (1, 2)], names=names, vertex_attributes={"kind": [1, 2, 1]})
    rich = sc.Graph([(0, 1), (1, 2), (2, 0)], 3, True, names, "xyx", weights=[1, 2.5, 3], loops=[1])
    sc.write(graph, edges := folder / "edges.txt", vertices=(table := folder / "table.parquet"))
    sc.write(sc.Graph(graph.edges), folder / "pair.e")
    examples = {kind: [text.encode() for text in texts] for kind, texts in TEXTS.items()}
    examples["vertices in Parquet"] = [table.read_bytes()]
    for kind, written in product(FORMATS.keys() - {"graphalytics"}, [graph, rich]):
        with contextlib.suppress(sc.SubconfError):  # Some are only read, or hold no layers.
            sc.write(written, path, format=kind)
            examples.setdefault(kind, []).append(path.read_bytes())
    book = openpyxl.Workbook()
    for row in [("source", "target", "weight"), *ROWS]:
        book.active.append(row)
    book.save(path)
    examples |= {"xlsx": [path.read_bytes()], "graphalytics": [b"0 1 2.5\n"]}

    def of_format(kind, data, options):
        path.write_bytes(data)
        check(sc.read(path, format=kind, **options))

    def of_member(kind, members, name, data, options):
        """A changed byte of a ZIP file would only fail its checksum."""
        of_format(kind, zipped(members | {name: data}), options)

    def of_file(file, read, data, options):
        file.write_bytes(data)
        read(options)

    def hypergraph(options):
        check(sc.read_hypergraph(path, **{key: options.get(key) for key in ("columns", "header")}))

    calls = {kind: partial(of_format, kind) for kind in FORMATS}
    for kind in "xlsx", "npz":
        for name, data in (members := members_of(io.BytesIO(examples[kind][0]))).items():
            if not name.startswith(("docProps", "xl/theme")):
                calls[name], examples[name] = partial(of_member, kind, members, name), [data]
    for kind, file, read in [
        ("hypergraph", path, hypergraph),
        ("vertices", path, lambda options: check(sc.read(edges, vertices=path, **options))),
        ("vertices in Parquet", table, lambda _: check(sc.read(edges, vertices=table))),
        ("graphalytics vertices", folder / "pair.v", lambda _: check(sc.read(folder / "pair.e"))),
        ("degrees", path, lambda _: sc.read_degrees(path)),
        ("blocks", path, lambda _: sc.read_blocks(path, graph)),
        ("memberships", path, lambda _: read_memberships(path, graph)),
        ("positions", path, lambda _: read_positions(path, graph)),
        ("pairs", path, lambda _: read_pairs(path, graph)),
    ]:
        calls[kind] = partial(of_file, file, read)
    kinds = list(calls)

    def target(data):
        kind, options = kinds[sum(data[:1]) % len(kinds)], OPTIONS[sum(data[1:2]) % len(OPTIONS)]
        calls[kind](data[2:], options)

    return target, [bytes([i, 0]) + data for i, kind in enumerate(kinds) for data in examples[kind]]


def saved_items():
    """One of each kind of thing that can be saved."""
    import networkx as nx

    import subconf as sc

    stored, karate = sc.load(SUPPORT / "version-1.subconf"), nx.karate_club_graph()
    groups = {"triangle": [(0, 1, 2), (2, 3, 4), (4, 5, 0)], "edge": [(1, 3), (3, 5)]}
    look_alike = sc.look_alike(karate, 0, blocks="club")
    return [
        stored,
        stored._start,
        stored.scaled(2),
        sc.Canonical(constraints=stored.constraints),
        sc.Microcanonical.from_configuration(sc.Configuration(groups, 6), "counts", [0, 1] * 3),
        sc.Microcanonical({"path-3": [[1, 1], [1, 0], [1, 1], [1, 0]]}, {"edge": 2}, multi=True),
        sc.Microcanonical(counts={sc.Atom([(0, 0), (0, 1)], directed=True): 2}, n_vertices=5),
        sc.decompose(karate, rng=0).model(),
        look_alike,
        look_alike.sample(0),
        sc.look_alike(sc.Configuration(groups, 6), 0),
        sc.models.benchmark(150, 4, max_degree=8, community_sizes=(20, 40), rng=0),
    ]


def loader(folder):
    """Change values inside the members, as a changed byte of the file only fails its checksum."""
    import atheris

    import subconf as sc

    path, files = folder / "input", list(map(members_of, sorted(SUPPORT.glob("*.subconf"))))
    for item in saved_items():
        sc.save(item, path)
        files.append(members_of(path))

    def changed(value, source):
        if value and isinstance(value, list | dict) and source.ConsumeIntInRange(0, 7):
            keys = list(value) if isinstance(value, dict) else list(range(len(value)))
            key = source.PickValueInList(keys)
            value[key] = changed(value[key], source)
            return value
        return anything(source)

    def target(data):
        source = atheris.FuzzedDataProvider(data)
        members = dict(source.PickValueInList(files))
        for _ in range(source.ConsumeIntInRange(1, 3)):
            name = source.PickValueInList(["subconf.json", *filter(members.get, members)])
            if name.endswith(".json"):
                members[name] = json.dumps(changed(json.loads(members[name]), source)).encode()
                continue
            values = np.frombuffer(members[name], name.split(".")[1]).copy()
            here, there = (source.ConsumeIntInRange(0, len(values) - 1) for _ in range(2))
            raw = np.frombuffer(source.ConsumeBytes(8).ljust(8, b"\0"), values.dtype)[0]
            values[here], values[there] = source.PickValueInList(
                [(values[there], values[here]), (raw, values[there]), (here % 3, here % 3)]
            )
            members[name] = values.tobytes()
        path.write_bytes(zipped(members))
        check(sc.load(path))

    return target, [bytes(20) + bytes([i]) for i in range(len(files))]


def anything(source):
    return source.ConsumeIntInRange(0, 9) if source.ConsumeBool() else source.PickValueInList(ODD)


def constructors(folder):
    import atheris

    import subconf as sc

    def target(data):
        source = atheris.FuzzedDataProvider(data)
        n = source.ConsumeIntInRange(0, 7)

        def mostly(value):
            return anything(source) if source.ConsumeIntInRange(0, 30) == 30 else value

        def small(*shape):
            inner = [small(*shape[1:]) for _ in range(shape[0])] if shape else None
            return mostly(inner if shape else source.ConsumeIntInRange(0, 4))

        def flag():
            return mostly(source.ConsumeBool())

        def maybe(*shape):
            return small(*shape) if source.ConsumeBool() else None

        def atom():
            if source.ConsumeBool():
                return sc.Atom(small(n // 2, 2 + source.ConsumeBool()), flag(), maybe(4))
            return source.PickValueInList(ATOMS)

        def by_atom(*shape):
            return mostly({atom(): small(*shape) for _ in range(source.ConsumeIntInRange(0, 2))})

        def config():
            return sc.Configuration(by_atom(n // 2, 2 + source.ConsumeBool()), mostly(n))

        def pooled():
            own = atom()
            pools = [sc.Pool(mostly([(own, i)]), maybe(n), maybe(n)) for i in range(1 + n % 2)]
            return kind(counts={own: small()}, pools=mostly(pools), n_vertices=mostly(n))

        kind = source.PickValueInList([sc.Microcanonical, sc.Canonical])
        constrain = mostly(source.PickValueInList(["orbit", "atom", "total", "counts", "directed"]))
        makers = [
            lambda: sc.Graph(small(n, 2), maybe(), flag(), maybe(5), maybe(n)),
            config,
            pooled,
            lambda: kind(by_atom(n), multi=flag(), names=maybe(n)),
            lambda: kind(by_atom(n, 2), by_atom()).scaled(small()),
            lambda: kind(maybe(n), by_atom(), n_vertices=maybe()),
            lambda: kind.from_configuration(config(), constrain, maybe(n), multi=flag()),
            lambda: sc.Microcanonical(by_atom(n), disjoint=mostly("dyads" if n % 2 else True)),
            lambda: sc.models.configuration(small(n, 2) if n % 2 else small(n)),
        ]
        check(source.PickValueInList(makers)())

    return target, []


def main():
    import atheris

    with atheris.instrument_imports(include=["subconf"]):
        import subconf as sc

        for module in pkgutil.walk_packages(sc.__path__, "subconf."):  # Most are imported lazily.
            importlib.import_module(module.name)

    warnings.simplefilter("ignore")
    resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))
    with tempfile.TemporaryDirectory() as name:
        make = {"readers": readers, "loader": loader, "constructors": constructors}[sys.argv[1]]
        target, examples = make(Path(name))
        (corpus := Path(name, "corpus")).mkdir()
        for i, example in enumerate([*examples, bytes(range(200))]):
            (corpus / str(i)).write_bytes(example)

        def tolerant(data):
            with contextlib.suppress(sc.SubconfError):
                target(data)

        atheris.Setup([sys.argv[0], str(corpus), "-timeout=20", *sys.argv[2:]], tolerant)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
