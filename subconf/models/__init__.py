"""Named model families. Each only translates its parameters into constraints."""

from subconf.models.edges import configuration
from subconf.models.expected import bicm, dbcm, ubcm

__all__ = ["bicm", "configuration", "dbcm", "ubcm"]
