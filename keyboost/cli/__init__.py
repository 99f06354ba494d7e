"""The command line: arguments and printing. A command imports what it needs only when it runs."""

from keyboost.cli.app import run

__all__ = ["run"]
