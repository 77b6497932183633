"""Named model families. Each only translates its parameters into constraints."""

from subconf.models.edges import configuration

__all__ = ["configuration"]
