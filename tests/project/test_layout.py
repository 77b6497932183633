"""The package against its manual: imports go one way, and the reference lists every name."""

import ast
import re
import subprocess
import sys
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

import subconf as sc

ROOT = Path(__file__).parents[2]
PACKAGE = ROOT / "subconf"
ARCHITECTURE = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
LAYERS = re.findall(r"^\| `(\w+)` \|", ARCHITECTURE.split("\n## ")[1], re.MULTILINE)
C_FOLDERS = dict(re.findall(r"^\| `(\w+)/` \|(.*?)\|", ARCHITECTURE, re.MULTILINE))

# A pattern rather than a parser, so that it reads Cython too.
IMPORT = re.compile(
    r"^ *(?:from|c?import) +(?:subconf(?:\.(\w+))?|\.)(?! import __version__)", re.M
)


def upward(source, layer):
    """What the source imports from later layers. The package itself holds them all."""
    allowed = LAYERS[: LAYERS.index(layer) + 1]
    return [name or "subconf" for name in IMPORT.findall(source) if name not in allowed]


def test_every_folder_is_a_layer():
    modules = {path.parent.name for path in PACKAGE.glob("*/__init__.py")}
    assert modules | {path.stem for path in PACKAGE.glob("[!_]*.py")} == set(LAYERS)


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_go_one_way(layer):
    paths = [*PACKAGE.glob(f"{layer}.py"), *PACKAGE.glob(f"{layer}/**/*")]
    found = {
        str(path.relative_to(ROOT)): upward(path.read_text(encoding="utf-8"), layer)
        for path in paths
        if path.suffix in (".py", ".pyi", ".pyx", ".pxd")
    }
    assert found and {path: names for path, names in found.items() if names} == {}


def test_an_upward_import_is_seen():
    source = "import subconf.errors\nfrom subconf.cli import main\n    from subconf import save\n"
    assert upward(source, "io") == ["cli", "subconf"]


def imported(tree):
    """Each name that code imports when it runs, inside functions too."""
    for node in ast.iter_child_nodes(tree):
        if isinstance(node, ast.ImportFrom):
            yield from (node.module, *(f"{node.module}.{alias.name}" for alias in node.names))
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
            yield from imported(node)


def circle(sources):
    """Modules that import each other in a circle, or None."""
    needs = {name: set(imported(ast.parse(text))) - {name} for name, text in sources.items()}
    try:
        TopologicalSorter(needs).prepare()
    except CycleError as error:
        return error.args[1]
    return None


def test_no_modules_import_each_other_in_a_circle():
    assert circle({"a": "import b", "b": "def f():\n    from a import x"})
    sources = {
        ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): (
            path.read_text(encoding="utf-8")
        )
        for path in PACKAGE.rglob("*.py")
    }
    assert circle(sources) is None


def test_every_c_file_is_in_a_listed_folder():
    files = (ROOT / "csrc").rglob("*.[ch]")
    assert {path.relative_to(ROOT / "csrc").parts[0] for path in files} == set(C_FOLDERS)


@pytest.mark.parametrize("folder", C_FOLDERS)
def test_a_c_folder_includes_only_the_folders_that_its_row_names(folder):
    texts = [path.read_text("utf-8") for path in (ROOT / "csrc" / folder).rglob("*.[ch]")]
    included = {name for text in texts for name in re.findall(r'#include "([^/"]+)', text)}
    assert included and included <= {folder, *re.findall(r"`(\w+)/`", C_FOLDERS[folder])}


def test_the_tests_mirror_the_package_and_import_no_other_test():
    tests = list((ROOT / "tests").rglob("test_*.py"))
    assert {path.parent.name for path in tests} <= {*LAYERS, "project"}
    names = {name for path in tests for name in imported(ast.parse(path.read_text("utf-8")))}
    assert [name for name in names if re.search(r"\btest_", name)] == []


@pytest.mark.slow
@pytest.mark.parametrize("name", sc.__all__)
def test_any_public_name_can_be_the_first_used(name):
    subprocess.run([sys.executable, "-c", f"from subconf import {name}"], check=True)


def test_the_reference_lists_every_public_name():
    listed = re.findall(r"`sc\.([\w.]+)`", (ROOT / "docs/api.md").read_text("utf-8"))
    inner = {"atoms": sc.atoms, "models": sc.models}
    public = {f"{prefix}.{name}" for prefix, module in inner.items() for name in module.__all__}
    assert set(listed) == public | set(sc.__all__) - set(inner)
