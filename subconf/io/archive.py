"""The container of saved models: a ZIP file of JSON and of raw little-endian arrays."""

from __future__ import annotations

import io
import json
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from subconf._core.progress import shows_progress
from subconf._core.runtime import require_memory
from subconf.errors import SubconfError
from subconf.io.streams import PathLike, as_path, reading, writing
from subconf.structure.arrays import value_array

VERSION = 1
MANIFEST = "subconf.json"

_SLICE_BYTES = 1 << 24
# The types of arrays that are stored raw, with the suffixes of their members.
_RAW = {np.dtype(name): name for name in ("int8", "int32", "int64", "float64")}
# What zipfile raises for a damaged file.
ZIP_DAMAGE = (zipfile.error, zlib.error, EOFError, OSError, OverflowError, RuntimeError, ValueError)

Value = TypeVar("Value")


@shows_progress("Saving")
def write_archive(
    path: PathLike, manifest: Mapping[str, Any], arrays: Mapping[str, NDArray[Any] | None]
) -> None:
    """Write the manifest and the arrays.

    An array of numbers is stored raw, as ``name.int32`` and so on. Any other is ``name.json``.
    """
    members: dict[str, Any] = {}
    for name, array in arrays.items():
        if array is None:
            continue
        if array.dtype.kind in "if" and (raw := _RAW.get(array.dtype.newbyteorder("="))):
            flat = np.ascontiguousarray(array, array.dtype.newbyteorder("<")).ravel()
            members[f"{name}.{raw}"] = flat.view(np.uint8)
        else:
            members[f"{name}.json"] = _json(array.ravel().tolist())
    members = {MANIFEST: _json({"version": VERSION, **manifest, "members": [*members]}), **members}
    with writing(path) as stream:
        is_new_file = type(stream) is io.BufferedWriter and stream.mode == "xb"
        target: Any = stream if is_new_file else _Forward(stream)
        with zipfile.ZipFile(target, "w") as archive:
            for name, data in members.items():
                # ZipInfo has a fixed date, so that equal models give equal files.
                with archive.open(zipfile.ZipInfo(name), "w", force_zip64=True) as member:
                    for first in range(0, len(data), _SLICE_BYTES):
                        member.write(data[first : first + _SLICE_BYTES])


class _Forward:
    """A stream without the `tell` that makes ZipFile think it can seek back.

    A compressor cannot, and a file that is open for appending would be written at its end.
    """

    def __init__(self, stream: Any) -> None:
        self.write, self.flush = stream.write, stream.flush


def _json(value: Any) -> bytes:
    def refuse(item: Any) -> Any:
        if isinstance(item, np.generic) and isinstance(item.item(), int | float | str):
            return item.item()
        raise SubconfError(
            f"{item!r} cannot be saved: names and blocks must be text, numbers or tuples of them"
        )

    return json.dumps(value, separators=(",", ":"), default=refuse).encode()


class Archive:
    """A saved file. Every access checks the type of what it finds."""

    def __init__(self, file: zipfile.ZipFile) -> None:
        self._file, self._members = file, set(file.namelist())
        if MANIFEST not in self._members:
            raise SubconfError("it is not a file that subconf saved")
        self.manifest = self._json(MANIFEST)
        if (version := field(self.manifest, "version", int)) > VERSION:
            raise SubconfError(
                f"it has version {version} of the format, newer than the version {VERSION} that "
                "this subconf reads; upgrade subconf"
            )
        require(version > 0, "its version")
        # A ZIP file's directory has no checksum, so the manifest lists the members too.
        listed = set(map(str, field(self.manifest, "members", list)))
        require(listed <= self._members, f"the members {sorted(listed - self._members)}")

    def array(self, name: str, dtype: DTypeLike, length: int | None = None) -> NDArray[Any]:
        kind = np.dtype(dtype)
        data = self._bytes(f"{name}.{_RAW[kind]}")
        size = len(data) // kind.itemsize if length is None else length
        require(len(data) == size * kind.itemsize, f"the length of {name!r}")
        return data.view(kind.newbyteorder("<")).astype(kind, copy=False)

    def values(self, name: str) -> NDArray[Any] | None:
        """The array of this name, whatever its type, or None if the file has none."""
        for dtype, raw in _RAW.items():
            if f"{name}.{raw}" in self._members:
                return self.array(name, dtype)
        if f"{name}.json" not in self._members:
            return None
        items = self._json(f"{name}.json")
        require(isinstance(items, list), repr(name))
        return value_array(items if set(map(type, items)) <= {str} else map(_hashable, items))

    def _json(self, member: str) -> Any:
        data = self._bytes(member)
        with _damage():
            return json.loads(data.tobytes())

    def _bytes(self, member: str) -> NDArray[np.uint8]:
        require(member in self._members, f"{member!r}, which is missing")
        size = self._file.getinfo(member).file_size
        require_memory(2 * size, repr(member))
        data = np.empty(size, np.uint8)
        with _damage(), self._file.open(member) as stream:
            for first in range(0, size, _SLICE_BYTES):
                part = data[first : first + _SLICE_BYTES]
                if stream.readinto(part) < len(part):  # type: ignore[attr-defined]
                    raise EOFError(f"{member!r} is cut short")
        return data


@contextmanager
def read_archive(path: PathLike) -> Iterator[Archive]:
    with reading(as_path(path)) as stream:
        if type(stream) is not io.BufferedReader or not stream.seekable():
            stream = io.BytesIO(stream.read())
        if not b"PK".startswith(stream.read(2)):
            raise SubconfError("it is not a file that subconf saved")
        with _damage():
            file = zipfile.ZipFile(stream)
        try:
            yield Archive(file)
        except RecursionError:
            raise SubconfError("it is damaged: its values nest too deeply") from None


@contextmanager
def _damage() -> Iterator[None]:
    """Turn the errors that a damaged file causes into a `SubconfError`."""
    try:
        yield
    except ZIP_DAMAGE as error:
        raise SubconfError(f"it is truncated or damaged ({error})") from None


def _hashable(value: Any) -> Any:
    require(not isinstance(value, dict), "a name or label")
    return tuple(map(_hashable, value)) if isinstance(value, list) else value


def require(condition: object, what: str) -> None:
    if not condition:
        raise SubconfError(f"it is damaged: something is wrong with {what}")


def field(record: Any, key: str, *kinds: type[Value]) -> Value:
    """The value of a key in a JSON object, which must be of one of these types."""
    require(isinstance(record, dict) and key in record and type(record[key]) in kinds, repr(key))
    return record[key]
