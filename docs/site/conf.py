"""Sphinx's settings for the manual, which `make docs` builds.

The source folder is the project's root, so the links in the Markdown pages mean the same on the
site as in a clone. Nothing is fetched from the network, either by the build or by the pages.
"""

import sys
from pathlib import Path

import subconf

sys.path.insert(0, str(Path(__file__).parent))

project = "subconf"
release = subconf.__version__
html_title = f"subconf {release}"

extensions = [
    "myst_parser",
    "numpydoc",
    "sphinx.ext.autodoc",
    "sphinx_copybutton",
    "api_pages",
    "navigation",
]

root_doc = "README"
include_patterns = ["README.md", "CHANGELOG.md", "CONTRIBUTING.md", "docs/**"]
exclude_patterns = [".*", "build"]  # Otherwise Sphinx walks through the environment.
myst_heading_anchors = 4
highlight_language = "none"
smartquotes = False  # It would turn the two hyphens of an option into a dash.

# In a docstring, single backticks mean code, as they do in Markdown.
default_role = "literal"
add_module_names = False
autodoc_typehints = "none"
autodoc_member_order = "groupwise"
numpydoc_show_class_members = False
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_static_path = ["static"]
html_css_files = ["manual.css"]
html_copy_source = False
html_show_copyright = False
html_use_index = False
copybutton_exclude = ".linenos, .gp, .go"
