"""Random networks built from small subgraphs, with exact constraints and uniform samples.

The public names are listed in __init__.pyi, and each is imported when it is first used.
"""

import lazy_loader

from subconf import _core  # noqa: F401  Says at once if the extensions are not built.

__version__ = "0.2.0"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
