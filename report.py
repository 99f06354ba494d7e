"""Score a result: python report.py [RESULT]."""

import sys

from keyboost.cli import run

if __name__ == "__main__":
    sys.exit(run(["report", *sys.argv[1:]]))
