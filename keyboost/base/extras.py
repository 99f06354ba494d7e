"""Libraries that only some features need."""

from importlib import import_module
from typing import Any

from keyboost.base.errors import KeyboostError

CAUSE_CHARACTERS = 300


def require(module_name: str, extra: str) -> Any:
    """Import a module that comes with an extra, or say how to install it."""
    try:
        return import_module(module_name)
    except ImportError as error:
        raise KeyboostError(
            f"this needs {module_name.partition('.')[0]}, from the extra {extra!r}; "
            f'run pip install ".[{extra}]" in your clone of keyboost'
        ) from error
    except (OSError, ValueError) as error:  # For example, XGBoost on a Mac without libomp.
        cause = " ".join(str(error).split())[:CAUSE_CHARACTERS]
        raise KeyboostError(
            f"{module_name.partition('.')[0]} is installed but does not load; reinstall it, or "
            f"install what it lacks (on a Mac, often with: brew install libomp). It says: {cause}"
        ) from error
