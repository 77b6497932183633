"""One progress bar for long calls, drawn on standard error.

A public call that can be long is marked with `shows_progress`, and a stage of it that can count
its steps opens a `progress_bar`. They nest, and only one of them is drawn at a time. A thread of
its own draws it, which it can do while a kernel runs, since kernels release the GIL. That thread
serves one call after another, so that a short call does not pay for starting it.
"""

from __future__ import annotations

import math
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import TYPE_CHECKING, Any, ParamSpec, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from subconf._core.runtime import process_lock

if TYPE_CHECKING:
    from rich.progress import Progress

Steps: TypeAlias = NDArray[np.int64]  # Its one item is the number of steps that are done.
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

QUIET_SECONDS = 1.0  # A call or stage that ends sooner shows nothing.
_REDRAW_SECONDS = 0.2
_ALMOST = 0.99  # The total may be an estimate, so the bar waits here until the work ends.


def shows_progress(
    label: str,
) -> Callable[[Callable[Arguments, Result]], Callable[Arguments, Result]]:
    """Make a function show `label` and the time that it has taken, for as long as it runs.

    If the function has the keyword `progress`, its value is the `shown` of `progress_bar`.
    """

    def decorate(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
        @wraps(function)
        def call(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
            shown: Any = kwargs.get("progress")
            if shown is None and not _on_terminal():
                return function(*args, **kwargs)
            with progress_bar(label, 0, shown):
                return function(*args, **kwargs)

        return call

    return decorate


class progress_bar:
    """A block that gives a counter of steps, and shows it as a share of `total` until it ends.

    The work adds to the counter, from Python or from a C kernel. If the total is 0, the bar shows
    only that the work goes on. By default it is shown if the bar around it is, or, for the
    outermost one, if standard error is a terminal. Only the main thread's bars are drawn.
    """

    def __init__(self, label: str, total: float, shown: bool | None = None) -> None:
        if shown is None:
            shown = _screen.bars[-1].shown if _screen.bars else _on_terminal()
        self.label, self.total = label[:1].upper() + label[1:], total
        self.shown: bool = shown
        self.done = np.zeros(1, np.int64)
        self.started = time.monotonic()

    def __enter__(self) -> Steps:
        if threading.current_thread() is threading.main_thread():
            _screen.open(self)
        return self.done

    def __exit__(self, *_: object) -> None:
        _screen.close(self)


@contextmanager
def one_job() -> Iterator[None]:
    """A block whose calls are stages of one job, such as a command, and share one quiet second."""
    _screen.job_started = time.monotonic()
    try:
        yield
    finally:
        _screen.job_started = math.inf


def _on_terminal() -> bool:
    """Whether standard error is a terminal. That of a worker process is its parent's to draw on."""
    processes = sys.modules.get("multiprocessing.process")
    if processes and processes.parent_process():
        return False
    try:
        return sys.stderr.isatty()
    except (AttributeError, ValueError):  # There is no standard error, or it is closed.
        return False


class _Screen:
    """The bars that are open, from the outermost to the innermost, and the drawing of one."""

    def __init__(self) -> None:
        self.bars: list[progress_bar] = []
        self.job_started = math.inf
        self._watched = False  # Whether the drawing thread runs.
        self._drawn: tuple[progress_bar, Progress] | None = None

    def open(self, bar: progress_bar) -> None:
        with _lock:
            if bar.shown and not self._watched:
                threading.Thread(target=self._watch, daemon=True).start()
                self._watched = True
            if not self.bars:
                bar.started = min(bar.started, self.job_started)
            self.bars.append(bar)

    def close(self, bar: progress_bar) -> None:
        """Erase the bar before the caller can print. Ctrl-C may have left inner ones open."""
        with _lock:
            if bar in self.bars:
                del self.bars[self.bars.index(bar) :]
                if self._drawn and self._drawn[0] not in self.bars:
                    self._erase()

    def _watch(self) -> None:
        while True:
            time.sleep(_REDRAW_SECONDS)
            with _lock:
                if not self.bars:
                    self._watched = False
                    return
                self._draw()

    def _draw(self) -> None:
        """Draw the outermost bar that counts its steps, or else the outermost one."""
        now = time.monotonic()
        due = [bar for bar in self.bars if bar.shown and now - bar.started >= QUIET_SECONDS]
        if not due:
            return
        bar = next((bar for bar in due if bar.total), due[0])
        if not self._drawn or self._drawn[0] is not bar:
            self._erase()
            self._drawn = bar, _start_display(bar, due[0].started)
        display = self._drawn[1]
        done = min(int(bar.done[0]), _ALMOST * bar.total)
        display.update(display.task_ids[0], completed=done, refresh=True)

    def _erase(self) -> None:
        if self._drawn:
            self._drawn[1].stop()
            self._drawn = None


def _start_display(bar: progress_bar, started: float) -> Progress:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    display = Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
        console=Console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
        get_time=time.monotonic,
    )
    display.add_task(bar.label, total=bar.total or None)
    display.tasks[0].start_time = started
    display.start()
    return display


def _forget_parent() -> None:
    """A forked process has its parent's bars, but not the thread that draws them."""
    global _screen
    _screen = _Screen()


_lock, _screen = process_lock(), _Screen()
if sys.platform != "win32":
    os.register_at_fork(after_in_child=_forget_parent)
