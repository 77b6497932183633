"""A Sphinx extension that gives each public name a page, which is made from its docstrings.

The pages are written to docs/api/, which Git ignores. Code that is a public name, on any page or
in any docstring, becomes a link to that name's page.
"""

import inspect
import shutil
from collections.abc import Iterator
from pathlib import Path
from pkgutil import resolve_name

from docutils import nodes
from navigation import toctree
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util import logging
from sphinx.util.nodes import make_refnode

import subconf as sc

FOLDER = "docs/api"

# Public calls return these classes, but users have no need to import them.
RETURNED = [
    "subconf.ensembles.canonical.solution.Solution",
    "subconf.ensembles.predictions.results.PredictedShares",
    "subconf.ensembles.predictions.results.Prediction",
    "subconf.ensembles.probability.methods.LogProbability",
    "subconf.ensembles.shards.writing.Written",
    "subconf.inference.ranking.Candidate",
    "subconf.io.tables.degrees.DegreeTable",
    "subconf.look_alikes.report.Resemblance",
    "subconf.models.benchmarks.model.Benchmark",
    "subconf.models.reciprocal.Reciprocal",
    "subconf.significance.row.Row",
]

# From each name, as it is written after `sc.`, to the path by which it is imported.
PATHS = {
    f"{module.__name__}.{name}".removeprefix("subconf."): f"{module.__name__}.{name}"
    for module in (sc, sc.atoms, sc.models)
    for name in module.__all__
    if not inspect.ismodule(getattr(module, name))
} | {path.rpartition(".")[2]: path for path in RETURNED}


def members(item: object) -> list[str]:
    """The methods and properties of a class, without those that it inherits from other packages."""
    found = {
        name
        for owner in getattr(item, "__mro__", ())
        if owner.__module__.startswith("subconf.")
        for name, member in vars(owner).items()
        if not name.startswith("_")
        and hasattr(member, "__get__")
        and not inspect.ismemberdescriptor(member)
        and name not in getattr(owner, "_fields", ())
    }
    return sorted(found)


def page_name(name: str) -> str:
    """The ending keeps Resemblance and resemblance apart where file names ignore case."""
    return f"{name}-class" if name[0].isupper() else name


def page_source(name: str, path: str) -> Iterator[str]:
    item, (module, _, last) = resolve_name(path), path.rpartition(".")
    title = name if path in RETURNED else f"sc.{name}"
    yield from (title, "=" * len(title), "", f".. currentmodule:: {module}", "")
    if not inspect.isclass(item):
        yield f".. autofunction:: {last}"
    elif "Parameters\n" in (item.__doc__ or ""):
        yield f".. autoclass:: {last}"
    else:  # Only subconf builds this class, so its signature is left out.
        yield f".. autoclass:: {last}()"
    if listed := members(item):
        yield f"   :members: {', '.join(listed)}"


def write_pages(app: Sphinx) -> None:
    folder = Path(app.srcdir, FOLDER)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for name, path in PATHS.items():
        text = "\n".join(page_source(name, path)) + "\n"
        (folder / f"{page_name(name)}.rst").write_text(text, "utf-8")


def list_pages(app: Sphinx, page: str, source: list[str]) -> None:
    if page == FOLDER:
        names = sorted(PATHS, key=str.lower)
        source[0] += toctree((name, f"api/{page_name(name)}") for name in names)


def check_pages(app: Sphinx, env: BuildEnvironment) -> None:
    """Warn of any name or member that autodoc left out, as it does if there is no docstring."""
    for path in PATHS.values():
        for wanted in (path, *(f"{path}.{member}" for member in members(resolve_name(path)))):
            if wanted not in env.domains.python_domain.objects:
                logging.getLogger(__name__).warning("%s is missing from the API pages", wanted)


def path_meant(code: str) -> str | None:
    """The path of the public name or member that a piece of code is, or calls."""
    # A bare word, such as `compare` or `read`, may as well be a command or a parameter.
    if code.isalpha() and code.islower():
        return None
    name = code.partition("(")[0].removeprefix("sc.")
    owner, _, member = name.rpartition(".")
    return PATHS.get(name) or (f"{PATHS[owner]}.{member}" if owner in PATHS else None)


def link_names(app: Sphinx, tree: nodes.document, page: str) -> None:
    objects = app.env.domains.python_domain.objects
    for code in list(tree.findall(nodes.literal)):
        target = objects.get(path_meant(code.astext()) or "")
        linked = isinstance(code.parent, nodes.reference | nodes.title)
        if target and target.docname != page and not linked:
            link = make_refnode(app.builder, page, target.docname, target.node_id, code.deepcopy())
            code.replace_self(link)


def setup(app: Sphinx) -> None:
    app.connect("builder-inited", write_pages)
    app.connect("source-read", list_pages)
    app.connect("env-check-consistency", check_pages)
    app.connect("doctree-resolved", link_names)
