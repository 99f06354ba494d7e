"""Typed and documented parameters for a function that takes its options as `**settings`.

The options are declared once, as the fields of a dataclass. A subclass adds the function's own
parameters, and type checkers and editors read the constructor of that subclass as the function's
signature. `help()` shows it too, with the "Options:" section of the dataclass's docstring.
"""

import inspect
from collections.abc import Callable, Collection, Iterable
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from keyboost.base.errors import KeyboostError

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")

HEADING = "Options:\n"


class UnknownOptionError(KeyboostError, TypeError):
    """A misspelt keyword argument. It is also the TypeError that Python raises for one."""


def signature_of(
    declaration: Callable[Parameters, object],
) -> Callable[[Callable[..., Result]], Callable[Parameters, Result]]:
    """Decorate a function, so that the fields of a dataclass stand in for its `**settings`.

    The function receives only the options that its caller gave. The dataclass is not instantiated.

    >>> from dataclasses import dataclass
    >>> @dataclass(kw_only=True)
    ... class Style:
    ...     width: int = 8
    >>> @dataclass
    ... class PadArguments(Style):
    ...     text: str
    >>> @signature_of(PadArguments)
    ... def pad(text: str, **settings) -> str:
    ...     return text.ljust(Style(**settings).width)
    >>> inspect.signature(pad)
    <Signature (text: str, *, width: int = 8) -> str>
    >>> pad("a", width=3)
    'a  '
    """
    return lambda function: _decorate(function, declaration)


def init_signature_of(
    declaration: Callable[Parameters, object],
) -> Callable[[Callable[..., None]], Callable[Concatenate[Any, Parameters], None]]:
    """`signature_of` for an `__init__` method, whose first parameter is `self`."""
    return lambda function: _decorate(function, declaration)


def _decorate(function: Callable[..., Any], declaration: Any) -> Any:
    signature = inspect.signature(function)
    parameters = {n: p for n, p in signature.parameters.items() if p.kind is not p.VAR_KEYWORD}
    for name, parameter in inspect.signature(declaration).parameters.items():
        parameters.setdefault(name, parameter)

    @wraps(function)
    def checked(*arguments: Any, **settings: Any) -> Any:
        _check_names(function.__qualname__.removesuffix(".__init__"), settings, parameters)
        return function(*arguments, **settings)

    checked.__signature__ = signature.replace(parameters=list(parameters.values()))  # type: ignore[attr-defined]
    # The options go before the examples.
    text, prompt, examples = (inspect.getdoc(function) or "").partition("\n\n>>> ")
    checked.__doc__ = f"{text}\n\n{_documented_options(declaration)}{prompt}{examples}"
    return checked


def _documented_options(declaration: type) -> str:
    """The "Options:" sections that end the docstrings of a dataclass and its bases, as one."""
    texts = (inspect.cleandoc(base.__doc__ or "") for base in reversed(declaration.__mro__))
    return HEADING + "\n".join(text.partition(HEADING)[2] for text in texts if HEADING in text)


def _check_names(function: str, given: Iterable[str], known: Collection[str]) -> None:
    for name in given:
        if name not in known:
            from difflib import get_close_matches

            close = get_close_matches(name, known, n=1)
            remedy = f"did you mean {close[0]!r}?" if close else f"help({function}) lists them"
            raise UnknownOptionError(f"{function} has no option {name!r}; {remedy}")
