"""Constraints, and the random ensembles that meet them."""
