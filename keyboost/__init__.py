"""Label a large corpus from a few keywords per category."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from keyboost.base.errors import KeyboostError
    from keyboost.models.classifier import Classifier
    from keyboost.training.estimator import KeywordClassifier
    from keyboost.training.pipeline import train
    from keyboost.training.runs import train_files

__all__ = ["Classifier", "KeyboostError", "KeywordClassifier", "train", "train_files"]

# Imported on first use, so that `--help` does not wait for NumPy.
_MODULES = {
    "Classifier": "models.classifier",
    "KeyboostError": "base.errors",
    "KeywordClassifier": "training.estimator",
    "train": "training.pipeline",
    "train_files": "training.runs",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'keyboost' has no attribute {name!r}")
    return getattr(import_module(f"keyboost.{_MODULES[name]}"), name)
