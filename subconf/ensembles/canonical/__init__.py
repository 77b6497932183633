"""Ensembles whose constraints hold on average: their fit, their samples and their moments.

`model` is the public class. `classes` groups the vertices that have equal degrees, `solution` fits
one parameter for each group, and `sampler` draws copies with those parameters. `criteria` adds
the information criteria, from the probabilities in `likelihood`. `adjacency` adds the moments of
the adjacency matrix and of its metrics, which `pairs` and `delta_method` compute.
"""
