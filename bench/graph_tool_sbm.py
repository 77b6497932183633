"""Print the seconds that graph-tool takes for the block model in a file that models.py wrote."""

import sys

import graph_tool.generation
import numpy as np
from common import seconds
from scipy.sparse import csr_matrix

graph_tool.openmp_set_num_threads(1)
saved = np.load(sys.argv[1])
blocks, degrees = saved["blocks"], saved["degrees"]
half_edges = csr_matrix((saved["values"], (saved["rows"], saved["columns"])))
print(
    seconds(
        lambda: graph_tool.generation.generate_sbm(
            blocks, half_edges, degrees, micro_ers=True, micro_degs=True
        ),
        3,
    )
)
