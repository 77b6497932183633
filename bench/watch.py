"""How a call would feel on a terminal: how long it is deaf to Ctrl-C, and how long it is silent.

Both are in CPU time, so that other work on the machine does not add to them. This module imports
little, as the whole programs that everything.py times load it too.
"""

import io
import os
import signal
import sys
import time
from itertools import pairwise


class Watch(io.TextIOBase):
    """Stands in for a terminal as standard error, and runs a timer, until `stop` is called."""

    def __init__(self) -> None:
        self.ticks, self.writes = [time.thread_time()], [time.process_time()]
        os.environ["TERM"] = "xterm"
        self.stderr, sys.stderr = sys.stderr, self
        signal.signal(signal.SIGALRM, lambda *_: self.ticks.append(time.thread_time()))
        signal.setitimer(signal.ITIMER_REAL, 0.05, 0.05)

    def isatty(self) -> bool:
        return True

    def write(self, text: str) -> int:
        self.writes.append(time.process_time())
        return self.stderr.write(text)

    def stop(self) -> tuple[float, float]:
        """The longest time without a run of the timer's handler, and without any output."""
        signal.setitimer(signal.ITIMER_REAL, 0)
        sys.stderr = self.stderr
        moments = [*self.ticks, time.thread_time()], [*self.writes, time.process_time()]
        deaf, silent = (max(b - a for a, b in pairwise(times)) for times in moments)
        return deaf, silent
