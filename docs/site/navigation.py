"""A Sphinx extension that takes the site's navigation from the table of pages in the README.

Each row of that table becomes a part of the sidebar. Sphinx warns of a page that no row lists.
"""

import re
import shutil
from collections.abc import Iterable
from pathlib import Path

from sphinx.application import Sphinx


def toctree(entries: Iterable[tuple[str, str]], caption: str = "") -> str:
    """MyST's source for a part of the sidebar, from the title and the path of each page."""
    options = [":hidden:", f":caption: {caption}"] if caption else [":hidden:"]
    lines = [f"{title} <{path}>" for title, path in entries]
    return "\n".join(["", "```{toctree}", *options, "", *lines, "```", ""])


def add_sidebar(app: Sphinx, page: str, source: list[str]) -> None:
    if page == app.config.root_doc:
        table = source[0].partition("\n## Manual\n")[2]
        for part, links in re.findall(r"^\| ([\w -]+) \| (\[.*) \|$", table, re.MULTILINE):
            source[0] += toctree(re.findall(r"\[(.*?)\]\((.*?)\.md\)", links), part)


def add_front_page(app: Sphinx, error: Exception | None) -> None:
    """Web servers look for index.html."""
    if error is None:
        folder = Path(app.outdir)
        shutil.copy(folder / f"{app.config.root_doc}.html", folder / "index.html")


def setup(app: Sphinx) -> None:
    app.connect("source-read", add_sidebar)
    app.connect("build-finished", add_front_page)
