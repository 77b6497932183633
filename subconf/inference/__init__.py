"""From a graph to its atoms, its model and its look-alikes."""
