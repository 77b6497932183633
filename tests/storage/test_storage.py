import json
import zipfile

import networkx as nx
import numpy as np
import pytest

import subconf as sc

from support.files import STORED

COPIES = {"triangle": [(0, 1, 2), (3, 4, 5)], "edge": [(0, 3), (1, 4), (2, 6)]}
CONFIG = sc.Configuration(COPIES, 8, names=["007", "7", "é", "a b", "e", "f", "g", "alone"])
BLOCKS = ["x", "x", "y", "x", "y", "y", "x", "y"]
OWN = sc.Atom([(0, 1, ("l", 1)), (1, 2, "m")], True, ["a", 2, None], name="mine")

MODELS = {
    "by orbit": lambda: sc.Microcanonical({"path-3": [[1, 0], [1, 0], [0, 1], [0, 0]]}),
    "multi": lambda: sc.Microcanonical({"edge": [3, 2, 1]}, multi=True, names=[(0, 1), 7, "7"]),
    "counts": lambda: sc.Microcanonical(counts={OWN: 2}, n_vertices=9, disjoint="dyads"),
    "start": lambda: sc.Microcanonical.from_configuration(CONFIG, disjoint=True).scaled(2),
    "blocks": lambda: sc.Microcanonical.from_configuration(CONFIG, "atom", BLOCKS, disjoint=True),
    "free blocks": lambda: sc.Microcanonical.from_configuration(CONFIG, "counts", np.arange(8) % 2),
    "canonical": lambda: sc.Canonical({"edge": [1.5, 1, 1, 0.5, 0]}, multi=True),
    "canonical blocks": lambda: sc.Canonical.from_configuration(
        nx.karate_club_graph(), "orbit", "club"
    ),
    "empty": lambda: sc.Microcanonical({"edge": []}),
}


def same(ours, theirs):
    assert [(a.name, a.edges, a.vertex_labels) for a in ours.atoms] == [
        (a.name, a.edges, a.vertex_labels) for a in theirs.atoms
    ]
    assert (ours.n_vertices, ours.method) == (theirs.n_vertices, theirs.method)
    for key in ("counts", "slots", "names"):
        assert np.asarray(getattr(ours, key)).tolist() == np.asarray(getattr(theirs, key)).tolist()


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("suffix", ["", ".gz"])
def test_a_loaded_model_draws_the_same_samples(tmp_path, name, suffix):
    model, path = MODELS[name](), tmp_path / f"model{suffix}"
    model.save(path)
    back = sc.load(path)
    assert (type(back), back.multi) == (type(model), model.multi)
    assert np.array_equal(back.constraints.blocks, model.constraints.blocks)
    if model._exact:
        assert (back.disjoint, back._start is None) == (model.disjoint, model._start is None)
        if model._start is not None:
            same(back._start, model._start)
    sample = model.sample(rng=5)
    same(back.sample(rng=5), sample)
    sc.save(sample, path)
    same(sc.load(path), sample)
    assert list(tmp_path.iterdir()) == [path]


def test_the_stored_sample_of_version_1_loads():
    model = sc.load(STORED)
    assert (model.disjoint, model.multi) == (True, False)
    assert model.names.tolist() == CONFIG.names.tolist()
    assert model.constraints.blocks.tolist() == BLOCKS
    assert sorted(map(sorted, model._start["triangle"].tolist())) == [[0, 1, 2], [3, 4, 5]]
    assert model.sample(rng=1).project().degrees().tolist() == [3, 3, 3, 3, 3, 2, 1, 0]


def test_what_cannot_be_saved_is_refused(tmp_path):
    with pytest.raises(sc.SubconfError, match="frozenset"):
        sc.Microcanonical({"edge": [1, 1]}, names=[frozenset(), 1]).save(tmp_path / "a")
    with pytest.raises(sc.SubconfError, match="no model"):
        sc.save(CONFIG.project(), tmp_path / "a")
    assert not list(tmp_path.iterdir())


def altered(folder, changes):
    """The stored file, with each named member passed through a function."""
    path = folder / "altered"
    with zipfile.ZipFile(STORED) as source, zipfile.ZipFile(path, "w") as target:
        for name in source.namelist():
            data, kind = source.read(name), name.rsplit(".")[-1]
            if name in changes and kind == "json":
                data = json.dumps(changes[name](json.loads(data)))
            elif name in changes:
                data = np.asarray(changes[name](np.frombuffer(data, kind).copy()), kind).tobytes()
            target.writestr(name, data)
    return path


@pytest.mark.parametrize(
    ("member", "change", "message"),
    [
        ("subconf.json", lambda m: m | {"version": 2}, "version 2 .* newer"),
        ("subconf.json", lambda m: m | {"kind": "os.system"}, "'kind'"),
        (
            "subconf.json",
            lambda m: m | {"n_vertices": 5},
            "names has 8 values, and the graph has 5",
        ),
        ("subconf.json", lambda m: m | {"atoms": [None]}, "'edges'"),
        ("subconf.json", lambda m: m | {"disjoint": "yes"}, "disjoint"),
        ("names.json", lambda names: [names[1], *names[1:]], "two vertices"),
        ("names.json", lambda names: ["\ud800", *names[1:]], "Unicode"),
        ("labels-0.json", lambda labels: [0.5, *labels[1:]], "0.5"),
        ("vertices.int32", lambda v: v + 8, "'vertices'"),
        ("vertices.int32", lambda v: v * 0, "twice"),
        ("degrees.int32", lambda d: -d, "negative"),
        ("degrees.int32", lambda d: d + 1, "sum to"),
        ("position_pool.int32", lambda p: p - 1, "'position_pool'"),
        ("pool_start.int64", lambda s: s[::-1], "'pool_start'"),
        ("pool_kind.int8", lambda k: k + 2, "'pool_start'"),
        ("counts.int64", lambda c: c[1:], "'counts'"),
        ("slots.int32", lambda s: s[1:], "'slots'"),
        ("slots.int32", lambda s: s + 99, "above 7"),
        ("slots.int32", lambda s: s * 0, "twice"),
        ("slots.int32", lambda s: 7 - s, "breaks the constraints"),
    ],
)
def test_content_that_is_wrong_is_refused(tmp_path, member, change, message):
    with pytest.raises(sc.SubconfError, match=message):
        sc.load(altered(tmp_path, {member: change}))


def test_a_start_with_parallel_copies_is_refused(tmp_path):
    config = sc.Configuration({"edge": [(0, 1), (0, 1), (2, 3), (2, 3)]}, 4)
    model = sc.Microcanonical.from_configuration(config, multi=True)
    model.multi = False
    model.save(tmp_path / "a")
    with pytest.raises(sc.SubconfError, match="twice"):
        sc.load(tmp_path / "a")


def test_a_truncated_or_foreign_file_is_refused(tmp_path):
    data, path = STORED.read_bytes(), tmp_path / "a"
    for size in range(0, len(data), 37):
        path.write_bytes(data[:size])
        with pytest.raises(sc.SubconfError, match="truncated"):
            sc.load(path)
    np.savez(tmp_path / "b.npz", a=np.array([None]))
    path.write_text("1 2\n")
    for foreign in (path, tmp_path / "b.npz"):
        with pytest.raises(sc.SubconfError, match="not a file that subconf saved"):
            sc.load(foreign)


@pytest.mark.slow
def test_any_changed_byte_is_refused_or_changes_nothing(tmp_path):
    stored, original, path = sc.load(STORED), STORED.read_bytes(), tmp_path / "a"
    path.touch()
    for at in range(len(original)):
        with path.open("r+b") as file:  # Truncating would make the file system flush each time.
            file.write(original[:at] + bytes([original[at] ^ 1 << at % 8]) + original[at + 1 :])
        try:
            model = sc.load(path)
        except sc.SubconfError:
            continue
        same(model._start, stored._start)
        assert model.constraints.blocks.tolist() == BLOCKS


@pytest.fixture(scope="module")
def look_alike():
    return sc.look_alike(nx.karate_club_graph(), rng=1, threads=1)


@pytest.mark.parametrize("scale", [1, 3])
def test_a_look_alike_keeps_its_type_and_its_report(tmp_path, run, look_alike, scale):
    sc.save(model := look_alike.scaled(scale), path := tmp_path / "model")
    back = sc.load(path)
    assert type(back) is sc.LookAlike and back.report == model.report
    assert repr(back.report) == repr(model.report)
    same(back.sample(rng=5), (model if scale > 1 else sc.load(path)).sample(rng=5))
    assert back.scaled(2).sample(rng=5).project().n_edges == 2 * model.n_edges
    assert "really joined" in run("generate", "--model", path)[2]
    assert json.loads(zipfile.ZipFile(path).read("subconf.json"))["version"] == 1


@pytest.mark.parametrize(
    "graph",
    [
        sc.Graph([], n_vertices=3),
        sc.Graph([(0, 1), (1, 2), (2, 0), (2, 3)], directed=True),
        sc.Graph([(0, 1), (1, 2), (2, 0), (2, 3)], layers=["+", "-", "+", "+"]),
    ],
)
def test_any_kind_of_network_has_a_report_that_can_be_saved(tmp_path, graph):
    (model := sc.look_alike(graph, rng=1, threads=1)).save(tmp_path / "model")
    assert sc.load(tmp_path / "model").report == model.report


@pytest.mark.parametrize(
    "damage",
    [{"copied": 2}, {"copied": "a"}, {"kept_whole": np.nan}, {"model": {}}, {"real": {"a": None}}],
)
def test_a_damaged_report_is_refused(tmp_path, look_alike, damage):
    look_alike.save(tmp_path / "a")
    with zipfile.ZipFile(tmp_path / "a") as old, zipfile.ZipFile(tmp_path / "b", "w") as new:
        manifest = json.loads(old.read("subconf.json"))
        manifest["report"] |= damage
        for name in old.namelist():
            new.writestr(name, json.dumps(manifest) if name == "subconf.json" else old.read(name))
    with pytest.raises(sc.SubconfError, match="damaged"):
        sc.load(tmp_path / "b")
