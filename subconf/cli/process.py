"""Prepare the process for a command: its standard streams, its imports and its signals."""

from __future__ import annotations

import gc
import io
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from types import FrameType

from subconf.cli.output import discard

# A closed terminal sends SIGHUP, and batch systems send the others when a job's time is up.
_ENDING_SIGNALS = ("SIGHUP", "SIGTERM", "SIGXCPU", "SIGUSR1", "SIGUSR2")


@contextmanager
def standard_streams() -> Iterator[None]:
    """Stand in for the streams that are closed, and flush standard output at the end.

    Without standard error, messages are dropped. Without standard output, a command fails only
    if it prints. The stand-ins also take the free descriptors, which files would otherwise get.
    """
    if sys.stdin is None:
        os.open(os.devnull, os.O_WRONLY)
    if sys.stdout is None:
        sys.stdout = _stand_in(os.O_RDONLY)
    if sys.stderr is None:
        sys.stderr = _stand_in(os.O_WRONLY)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        yield
    finally:
        try:
            sys.stdout.flush()
        except OSError as error:
            discard(sys.stdout)
            error.filename = "standard output"
            raise


def _stand_in(flags: int) -> io.TextIOWrapper:
    """A text stream to the null device. With the flag for reading, writing to it fails."""
    return open(os.open(os.devnull, flags), "w", -1, "utf-8", "backslashreplace", closefd=False)


@contextmanager
def lasting_objects() -> Iterator[None]:
    """Hide what a block makes, such as modules, from the garbage collector.

    Searching them for garbage, while they are made and again at exit, takes about a tenth of the
    time of a small job.
    """
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        if was_on:
            gc.enable()


@contextmanager
def signals_as_exits() -> Iterator[None]:
    """Turn the signals that end a process into `SystemExit`, so that partial files are removed.

    A signal that is ignored, as SIGHUP is under nohup, stays ignored.
    """
    with ExitStack() as stack:
        for name in _ENDING_SIGNALS:
            number = getattr(signal, name, None)
            if number is not None and signal.getsignal(number) == signal.SIG_DFL:
                stack.callback(signal.signal, number, signal.signal(number, _exit))
        yield


def _exit(number: int, frame: FrameType | None) -> None:
    if not isinstance(sys.exception(), SystemExit):  # A second signal must not stop the clean-up.
        sys.exit(128 + number)
