"""What a saved file holds, read without subconf."""

import zipfile

import numpy as np


def stored_rows(path, width):
    """Each array of vertex numbers in the file, as the sets of `width` that follow each other."""
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if name.endswith(".int32")]
        numbers = [np.frombuffer(archive.read(name), np.int32) for name in names]
    assert numbers
    for own in numbers:
        yield set(map(frozenset, own[: len(own) // width * width].reshape(-1, width).tolist()))
