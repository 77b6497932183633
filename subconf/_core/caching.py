"""A cached property that takes no lock.

In Python 3.11, `functools.cached_property` holds one lock for all instances while it computes a
value. A process that is forked meanwhile inherits the held lock, and waits on it for ever. Here two
threads may both compute the value, and both then get the one that was stored first.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

__all__ = ["cached_property"]

if TYPE_CHECKING:
    from functools import cached_property  # noqa: TID251
else:

    class cached_property:
        def __init__(self, compute: Any) -> None:
            self.compute, self.name, self.__doc__ = compute, compute.__name__, compute.__doc__

        def __get__(self, instance: Any, owner: type | None = None) -> Any:
            if instance is None:
                return self
            return instance.__dict__.setdefault(self.name, self.compute(instance))
