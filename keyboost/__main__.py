import sys

from keyboost.cli import run

sys.exit(run())
