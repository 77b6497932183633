"""The command line. A command is the function of its name, in the file of its name."""

from __future__ import annotations

import io
import os
import signal
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module
from types import FrameType
from typing import Annotated, Any, NoReturn

import typer

from subconf import __version__
from subconf.cli.output import say
from subconf.errors import SubconfError

__all__ = ["main"]

COMMANDS = [
    "generate",
    "count",
    "compare",
    "fit",
    "convert",
]

BAD_INPUT, FAILURE = 2, 1


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Run a command, and exit with its status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    previous = signal.signal(signal.SIGTERM, _terminate)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            try:
                _application()(arguments, prog_name="subconf")
            finally:
                sys.stdout.flush()
    except SubconfError as error:
        _fail(str(error), BAD_INPUT)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # For the flush at exit.
        sys.exit(FAILURE)
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error), FAILURE)
    except MemoryError:
        _fail("there is not enough memory for this request", FAILURE)
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    finally:
        signal.signal(signal.SIGTERM, previous)
    sys.exit(0)


def _application() -> typer.Typer:
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_subconf)
    for name in COMMANDS:
        app.command(name)(getattr(import_module(f"subconf.cli.{name}"), name))
    return app


def _show_version(asked: bool) -> None:
    if asked:
        print(f"subconf {__version__}")
        raise typer.Exit


def _subconf(
    version: Annotated[
        bool,
        typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True),
    ] = False,
) -> None:
    """Random networks built from small subgraphs, and motif tests against them."""


def _terminate(number: int, frame: FrameType | None) -> NoReturn:
    sys.exit(128 + number)  # Unwinding removes any partial file.


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    say(f"warning: {message}")


def _fail(message: str, status: int) -> NoReturn:
    say(f"error: {message}")
    sys.exit(status)
