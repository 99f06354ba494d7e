"""Predict: python predict.py MODEL [TEXT ...] [--top N]."""

import sys

from keyboost.cli import run

if __name__ == "__main__":
    sys.exit(run(["predict", *sys.argv[1:]]))
else:
    from keyboost import Classifier as Classifier
