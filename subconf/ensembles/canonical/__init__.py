"""Ensembles whose constraints hold on average: their fit, their samples and their moments."""

from subconf.ensembles.canonical.model import Canonical

__all__ = ["Canonical"]
