"""Parse the command line, run the command, and turn errors into exit statuses."""

import argparse
import gc
import io
import logging
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from typing import NoReturn

from keyboost.base.errors import KeyboostError, is_closed_pipe

# Each is a module of this package, with `add_arguments(parser)` and `run(args)`.
COMMANDS = {
    "train": "label a corpus from keywords, and save the model",
    "predict": "label new texts with a saved model",
    "report": "score a result, compare it with another, or draw it as a page",
    "keywords": "check keywords, suggest more, or draft a first keyword file",
    "review": "write a sheet of the rows that are most worth labelling by hand",
    "refine": "train a stronger classifier on a result or on true labels",
}
MISTAKE, INTERRUPTED, PIPE_CLOSED = 2, 130, 141


def run(argv: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # A console may lack Chinese.
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        # Windows would write redirected output in its local code page, and with other line ends.
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    # The garbage collector would keep visiting millions of objects that hold no cycles.
    gc.set_threshold(100_000)
    # Our dense products are small, and OpenBLAS's threads would only spin against our own.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        top = _top_parser().parse_args(sys.argv[1:] if argv is None else argv)
        command = import_module(f"keyboost.cli.{top.command}")
        parser = _Parser(f"keyboost {top.command}", description=COMMANDS[top.command])
        command.add_arguments(parser)
        parser.add_argument("-q", "--quiet", action="store_true", help="show only warnings")
        # Options may stand between optional positionals, which subparsers do not allow.
        args = parser.parse_intermixed_args(top.arguments)
        with _notes_shown(logging.WARNING if args.quiet else logging.INFO):
            command.run(args)
        sys.stdout.flush()
    except KeyboostError as error:
        return _fail(str(error))
    except MemoryError:
        return _fail("out of memory; try a sample of the rows")
    except KeyboardInterrupt:
        print("keyboost: interrupted", file=sys.stderr)
        return INTERRUPTED
    except OSError as error:
        if is_closed_pipe(error):
            _discard_output()
            return PIPE_CLOSED
        return _fail(f"cannot use {error.filename or 'standard output'}: {error.strerror or error}")
    return 0


def _fail(message: str) -> int:
    try:
        sys.stdout.flush()
    except OSError:
        _discard_output()
    print("keyboost: error:", *message.splitlines(), file=sys.stderr)
    return MISTAKE


def _discard_output() -> None:
    """Python flushes standard output again as it exits, and would report the same failure."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise KeyboostError(f"{message}; see {self.prog} --help")


def _top_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        "keyboost",
        usage="keyboost COMMAND [--help] ...",
        description="Label a large corpus from a few keywords per category.\n\ncommands:\n"
        + "\n".join(f"  {name:10}{summary}" for name, summary in COMMANDS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("command", choices=COMMANDS, help=argparse.SUPPRESS)
    arguments = parser.add_argument("arguments", nargs=argparse.REMAINDER, help=argparse.SUPPRESS)
    arguments.required = False
    return parser


class _NoteHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        from tqdm import tqdm  # Its `write` does not break a progress bar.

        prefix = "warning: " if record.levelno >= logging.WARNING else ""
        tqdm.write(prefix + record.getMessage(), sys.stderr)


@contextmanager
def _notes_shown(level: int) -> Iterator[None]:
    logger, handler = logging.getLogger("keyboost"), _NoteHandler()
    earlier_level = logger.level
    logger.addHandler(handler)
    logger.setLevel(level)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(earlier_level)
