"""Thin wrappers around the C kernels. They trust their input: validate before calling."""

from importlib.util import find_spec

if find_spec("subconf._core.project") is None:
    raise ImportError(
        "subconf was imported from a source folder that has no compiled extensions. Run "
        "`pip install --editable .` in that checkout, or start Python in another folder."
    )
