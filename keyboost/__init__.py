"""Label a large corpus from a few keywords per category.

`train` labels texts in memory, and `train_files` labels a file. `Classifier` opens a saved model,
and `KeywordClassifier` is the scikit-learn estimator.

>>> import keyboost
>>> keywords = {"sport": ["goal"], "money": ["bank"]}
>>> texts = ["a late goal", "goal in extra time", "the bank raised rates", "bank rates fell"]
>>> classifier = keyboost.train(keywords, texts).classifier
>>> [label for label, probability in classifier.predict_text("bank fees")]
['money']
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.2.0"
__all__ = ["Classifier", "KeyboostError", "KeywordClassifier", "Training", "train", "train_files"]

# Each name is imported from its module on first use, so that `--help` does not wait for NumPy.
_MODULES = {
    "Classifier": "models.classifier",
    "KeyboostError": "base.errors",
    "KeywordClassifier": "training.estimator",
    "Training": "training.pipeline",
    "train": "training.pipeline",
    "train_files": "training.runs",
}
_SUBMODULES = ("files", "settings")

if TYPE_CHECKING:
    from keyboost import files as files
    from keyboost import settings as settings
    from keyboost.base.errors import KeyboostError
    from keyboost.models.classifier import Classifier
    from keyboost.training.estimator import KeywordClassifier
    from keyboost.training.pipeline import Training, train
    from keyboost.training.runs import train_files
else:  # Hidden from type checkers, so that they report a misspelt name.

    def __getattr__(name: str) -> object:
        if name in _SUBMODULES:
            return import_module(f"keyboost.{name}")
        if name in _MODULES:
            return getattr(import_module(f"keyboost.{_MODULES[name]}"), name)
        raise AttributeError(f"module 'keyboost' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, *_SUBMODULES, *(name for name in globals() if name.startswith("__"))]
