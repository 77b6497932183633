"""Open files for reading, compressed or not, and write files so that they appear only whole."""

from __future__ import annotations

import io
import os
import re
import sys
import warnings
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from importlib import import_module
from typing import IO, TextIO, TypeAlias

from subconf.errors import SubconfError, SubconfWarning
from subconf.io.permissions import copy_permissions
from subconf.io.protection import check_unprotected, protect

__all__ = ["PathLike", "as_path", "check_writable", "reading", "suffix", "writing"]

PathLike: TypeAlias = "str | os.PathLike[str]"

STANDARD_STREAM = "-"
_CODECS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}
# The folders that have an entry for each open descriptor of a process.
_DESCRIPTOR_FOLDER = r"/dev/fd|/proc/(\d+)(?:/task/\d+)?/fd"


class MissingFileError(SubconfError, FileNotFoundError):
    """There is no such file or folder."""


def as_path(path: PathLike) -> str:
    if not isinstance(path, (str, os.PathLike)) or not (text := os.fsdecode(path)):
        raise SubconfError(f"expected the path of a file, not {path!r}")
    return os.path.expanduser(text) if text[0] == "~" else text


def suffix(path: str) -> str:
    """The suffix in lower case, ignoring that of any compression: .csv for "a.CSV.gz"."""
    return os.path.splitext(path[: path.rindex(".")] if _codec(path) else path)[1].lower()


def _codec(path: str) -> str | None:
    return _CODECS.get(path[path.rfind(".") :].lower())


def describe(path: str) -> str:
    """How messages refer to a file."""
    return "standard input" if path == STANDARD_STREAM else path


def report(path: str, notes: list[str]) -> None:
    """Give a reader's notes on a file as one warning, if there are any.

    Its caller is a public function, which `shows_progress` wraps.
    """
    if notes:
        warnings.warn(f"{describe(path)}: {'; '.join(notes)}", SubconfWarning, stacklevel=4)


def protect_input(path: str) -> None:
    """Inside `protection.protecting`, refuse from now on to write over this input."""
    protect(0 if path == STANDARD_STREAM else path, describe(path))


@contextmanager
def reading(path: str) -> Iterator[IO[bytes]]:
    """The bytes of a file, or of standard input. Errors raised inside gain the file's name."""
    codec = _codec(path)
    protect_input(path)
    standard = _binary(sys.stdin, "standard input") if path == STANDARD_STREAM else None
    try:
        if standard is not None:
            yield standard
        else:
            with (import_module(codec) if codec else io).open(path, "rb") as stream:
                yield stream
    except SubconfError as error:
        raise SubconfError(f"{describe(path)}: {error}") from None
    except FileNotFoundError:
        raise MissingFileError(f"{path}: there is no such file") from None
    except IsADirectoryError:
        raise SubconfError(f"{path} is a folder, not a file") from None
    except (EOFError, OSError, zlib.error, import_module("lzma").LZMAError) as error:
        if codec is None or getattr(error, "errno", None):
            raise
        raise SubconfError(f"{path} is truncated or damaged: {error}") from None


def _binary(stream: TextIO | None, name: str) -> IO[bytes]:
    """The bytes beneath a standard stream. Python has None for one that was closed at its start."""
    if stream is None or stream.closed:
        raise SubconfError(f"{name} is closed")
    if not hasattr(stream, "buffer"):
        raise SubconfError(f"{name} carries only text here, as in a notebook; name a file")
    return stream.buffer


def is_own_file(path: str) -> bool:
    """Whether writing to `path` makes an ordinary file, and not output to a stream or a device."""
    is_device = os.path.exists(path) and not os.path.isfile(path)
    return path != STANDARD_STREAM and not is_device and _open_file(path) is None


def check_writable(path: PathLike) -> None:
    """Refuse a path that cannot be written, before the work for it is done."""
    path = as_path(path)
    if path == STANDARD_STREAM:
        check_unprotected(1, "standard output")
        return
    folder = os.path.dirname(path) or "."
    if os.path.isdir(path):
        raise SubconfError(f"{path} is a folder, not a file")
    if not os.path.isdir(folder):
        raise MissingFileError(f"cannot write {path}: there is no folder {folder}") from None
    check_unprotected(path, path)
    allowed = os.access(path if os.path.exists(path) else folder, os.W_OK)
    if not allowed and _open_file(path) is None:
        raise SubconfError(f"cannot write {path}: permission denied") from None


def writing(path: PathLike) -> AbstractContextManager[IO[bytes]]:
    """A stream whose bytes replace the file `path` in one step, and only if no error is raised.

    ``-`` is standard output. The suffixes .gz, .bz2 and .xz compress. A pipe, a device, or a name
    such as /dev/stdout for a file that is already open, is written to and not replaced.
    """
    path = as_path(path)
    if path == STANDARD_STREAM:
        return _standard_output()
    return _compressing(path, codec) if (codec := _codec(path)) else _file(path)


@contextmanager
def _standard_output() -> Iterator[IO[bytes]]:
    stream = _binary(sys.stdout, "standard output")
    sys.stdout.flush()
    yield stream
    stream.flush()


@contextmanager
def _compressing(path: str, codec: str) -> Iterator[IO[bytes]]:
    module = import_module(codec)
    with _file(path) as file:
        # The header gets no file name and no time, so that equal graphs give equal files.
        stream = (
            module.GzipFile("", "wb", 1, file, 0) if codec == "gzip" else module.open(file, "w")
        )
        with stream:
            yield stream


def _file(path: str) -> AbstractContextManager[IO[bytes]]:
    """Choose between replacing a file and writing to it where it is."""
    if not os.path.lexists(path):
        return _replacing(path, path, exists=False)
    check_writable(path)
    if (opened := _open_file(path)) is not None:
        for stream in (sys.stdout, sys.stderr):  # What was printed earlier comes first.
            if stream is not None and not stream.closed:
                stream.flush()
        return open(opened, "wb", closefd=False) if isinstance(opened, int) else open(opened, "ab")
    if (exists := os.path.exists(path)) and not os.path.isfile(path):
        return open(path, "wb")
    return _replacing(path, os.path.realpath(path), exists)


def _open_file(path: str) -> int | str | None:
    """The descriptor that a path such as /dev/stdout leads to, or None for an ordinary path.

    A descriptor of another process is given by its path.
    """
    while os.path.exists(path):  # This is false for links that form a loop.
        folder, name = os.path.split(path)
        if name.isdecimal() and (
            found := re.fullmatch(_DESCRIPTOR_FOLDER, os.path.realpath(folder))
        ):
            return int(name) if found[1] in (None, str(os.getpid())) else path
        if not os.path.islink(path):
            break
        path = os.path.join(folder, os.readlink(path))
    return None


@contextmanager
def _replacing(path: str, target: str, exists: bool) -> Iterator[IO[bytes]]:
    """Write to a hidden file beside `target`, which `path` leads to, and rename it at the end."""
    partial = os.path.join(os.path.dirname(target), partial_name())
    try:
        with open(partial, "xb", io.DEFAULT_BUFFER_SIZE) as stream:
            if exists:
                copy_permissions(target, partial)
            yield stream
            if exists:  # Replace the old file only once the new one is on the disk.
                stream.flush()
                os.fsync(stream.fileno())
        os.replace(partial, target)
    except BaseException as error:
        with suppress(OSError):
            os.unlink(partial)
        if isinstance(error, OSError) and error.filename in (None, partial):
            error.filename = path
            check_writable(path)
        raise


def partial_name() -> str:
    """A new hidden name for a file or folder that is still being written."""
    return f".subconf-{os.urandom(6).hex()}.partial"
