"""The command line. Each command has a module with two functions, `options` and `run`.

Most of the time of a small job goes into starting, so only the command that is named is imported.
"""

from __future__ import annotations

import re
import signal
import sys
import warnings
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from collections.abc import Sequence
from importlib import import_module
from typing import Any, NoReturn

from subconf import __version__
from subconf.cli.output import say
from subconf.cli.paths import guarding_files
from subconf.cli.process import lasting_objects, signals_as_exits, standard_streams
from subconf.errors import SubconfError, SubconfWarning

__all__ = ["main"]

ABOUT = "Random networks built from small subgraphs, and motif tests against them."
COMMANDS = {
    "generate": "Generate a network like a real one, or from parameters, degrees or a model.",
    "count": "Count the copies of every connected motif of one size.",
    "compare": "Test a network's motif counts against samples of a null model.",
    "fit": "Find a network's atoms, and rank its models by description length.",
    "convert": "Write a network as it is read, in any format.",
}
EXAMPLES = {
    "generate": [
        "--like network.txt --edges 1e7 --seed 1 -o big.txt",
        "--vertices 1e6 --mean-degree 10 --mixing 0.2 --clustering 0.3 -o benchmark.txt",
        "--degrees degrees.csv -o network.graphml",
    ],
    "count": ["karate --size 5", "genes.txt --directed --size 3 --per-vertex > roles.csv"],
    "compare": [
        "karate --size 4 --plot motifs.png",
        "genes.txt --directed --null reciprocal --csv > motifs.csv",
    ],
    "fit": ["les-miserables -o model.subconf --plot atoms.png"],
    "convert": ["network.gml -o network.csv"],
}

BAD_INPUT, FAILURE = 2, 1


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Run a command, and exit with its status."""
    try:
        with signals_as_exits(), standard_streams(), warnings.catch_warnings():
            warnings.simplefilter("default", SubconfWarning)
            warnings.showwarning = _show_warning
            _run(sys.argv[1:] if arguments is None else arguments)
    except SubconfError as error:
        _fail(str(error), BAD_INPUT)
    except BrokenPipeError:
        sys.exit(FAILURE)
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error), FAILURE)
    except MemoryError:
        _fail("there is not enough memory for this request", FAILURE)
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    sys.exit(0)


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise SubconfError(f"{message}; see '{self.prog} --help'")

    def refuse(self, unknown: list[str]) -> NoReturn:
        """Refuse unknown arguments, and suggest what the first may have meant."""
        from difflib import get_close_matches

        # argparse has no public list of a parser's options, but its help names them all.
        flags = set(re.findall(r"--[a-z]+(?:-[a-z]+)*|-o\b", self.format_help()))
        first = unknown[0]
        if first.startswith("-"):
            meant = get_close_matches(first.partition("=")[0], flags, 1, 0.75)
        else:
            meant = [f"{flag} {first}" for flag in ("--like", "-o") if flag in flags]
        hint = f" (did you mean {' or '.join(meant)}?)" if meant else ""
        self.error(f"unrecognized arguments: {' '.join(unknown)}{hint}")


def _run(arguments: Sequence[str]) -> None:
    parser = _Parser("subconf", description=ABOUT, allow_abbrev=False)
    parser.add_argument("--version", action="version", version=f"subconf {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, about in COMMANDS.items():
        own = commands.add_parser(name, help=about, description=about, allow_abbrev=False)
        if arguments and arguments[0] == name:
            with lasting_objects():
                from subconf._core.progress import one_job  # It imports NumPy.

                command = import_module(f"subconf.cli.{name}")
            command.options(own)
            own.formatter_class = RawDescriptionHelpFormatter
            own.epilog = f"\n  subconf {name} ".join(["examples:", *EXAMPLES[name]])
            given, unknown = own.parse_known_args(arguments[1:])
            if unknown:
                own.refuse(unknown)
            with guarding_files(given), one_job():
                command.run(given)
            return
    if not arguments:
        parser.print_help(sys.stderr)
        sys.exit(BAD_INPUT)
    parser.parse_args(arguments[:1])  # This prints the help or the version, or raises an error.


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    say(f"warning: {message}")


def _fail(message: str, status: int) -> NoReturn:
    say(f"error: {message}")
    sys.exit(status)
