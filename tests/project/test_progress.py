"""Long calls show one progress bar on a terminal, and nothing anywhere else."""

import io
import sys
import threading
import time

import networkx as nx
import pytest

import subconf as sc
from subconf._core import progress
from subconf._core.progress import progress_bar, shows_progress


class Screen(io.StringIO):
    terminal = True

    def isatty(self):
        return self.terminal

    def shows(self, text):
        """Wait until the text is drawn."""
        for _ in range(3000):
            if text in self.getvalue():
                return True
            time.sleep(0.01)
        return False

    def stays_blank(self):
        time.sleep(0.05)
        return not self.getvalue()


@pytest.fixture
def attach(monkeypatch):
    """pytest replaces standard error between a fixture and its test, so the test attaches it."""
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    monkeypatch.setattr(progress, "_REDRAW_SECONDS", 0.005)
    monkeypatch.setenv("TERM", "xterm")

    def attach(terminal=True):
        monkeypatch.setattr(sys, "stderr", screen := Screen())
        screen.terminal = terminal
        return screen

    return attach


@shows_progress("Waiting")
def run(work, *, progress=None):
    return work()


def test_a_call_shows_its_label_on_a_terminal_only(attach):
    screen = attach()
    assert run(lambda: screen.shows("Waiting"))
    assert run(attach(terminal=False).stays_blank)


def test_the_outermost_stage_that_counts_steps_is_drawn(attach):
    screen = attach()

    def stages():
        with progress_bar("outer", 200) as done, progress_bar("inner", 10):
            done += 50
            return screen.shows("25%")

    assert run(stages)
    assert "Outer" in screen.getvalue() and "Inner" not in screen.getvalue()


def test_the_stages_of_a_job_share_its_quiet_time(attach, monkeypatch):
    screen, now = attach(), [0.0]
    monkeypatch.setattr(progress, "QUIET_SECONDS", 1)
    monkeypatch.setattr(time, "monotonic", lambda: now[0])
    with progress.one_job():
        assert run(screen.stays_blank)
        now[0] = 2.0
        assert run(lambda: screen.shows("Waiting"))
    assert run(attach().stays_blank)


def test_a_silenced_call_silences_those_inside_it(attach):
    screen = attach()
    assert run(lambda: run(screen.stays_blank), progress=False)


def test_nothing_is_drawn_after_an_interrupt(attach):
    screen = attach()

    def interrupted():
        assert screen.shows("Waiting")
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run(interrupted)
    assert screen.getvalue().endswith("\x1b[2K")  # This erases the line.
    assert attach().stays_blank()


def test_other_threads_draw_nothing(attach):
    screen = attach()
    thread = threading.Thread(target=run, args=[screen.stays_blank])
    thread.start()
    thread.join()
    assert not screen.getvalue()


def test_a_test_of_motifs_shows_its_samples_when_asked(attach, monkeypatch):
    screen = attach(terminal=False)
    monkeypatch.setenv("FORCE_COLOR", "1")
    graph = sc.as_graph(nx.karate_club_graph())

    def null(rng):
        assert screen.shows("%")
        return graph

    sc.compare(graph, null, samples=20, rng=1, threads=1, progress=True)
    assert "Samples" in screen.getvalue()
