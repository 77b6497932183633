"""The cases of everything.py: each public feature, and the peers that do the same job.

A case takes an `Input`, prepares what is not timed, and returns the call that is. A call builds
its model anew, as models cache their work. In place of a call, a string is a whole Python program.
Importing an area's module adds its cases to `cases.FEATURES`.
"""

AREAS = (
    "graphs_and_files",
    "exact_models",
    "expected_models",
    "theory",
    "motifs",
    "significance",
    "look_alikes",
    "inference",
)
