"""Label a large corpus from a few keywords per category."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from keyboost.classifier import Classifier
    from keyboost.errors import KeyboostError
    from keyboost.estimator import KeywordClassifier
    from keyboost.runs import train_files
    from keyboost.training import train

__all__ = ["Classifier", "KeyboostError", "KeywordClassifier", "train", "train_files"]

# Imported on first use, so that `--help` does not wait for NumPy.
_MODULES = {
    "Classifier": "classifier",
    "KeyboostError": "errors",
    "KeywordClassifier": "estimator",
    "train": "training",
    "train_files": "runs",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'keyboost' has no attribute {name!r}")
    return getattr(import_module(f"keyboost.{_MODULES[name]}"), name)
