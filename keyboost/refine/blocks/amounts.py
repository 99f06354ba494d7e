"""The sums of money in a text, which decide such labels as the size of a fine."""

import re
from collections.abc import Sequence

import numpy as np

from keyboost.base.arrays import Floats
from keyboost.base.extras import require
from keyboost.refine.blocks.block import Block
from keyboost.text.normalising import normalise_text

NUMERAL = "[0-9零〇一二两三四五六七八九壹贰叁肆伍陆柒捌玖十百千万亿拾佰仟]"
# The length is limited, so that a long run of digits is quick to skip and is not an amount.
NUMBER = rf"(?<!{NUMERAL}){NUMERAL}(?:{NUMERAL}|[.点余多](?={NUMERAL})|,(?=\d{{3}})){{0,30}}"
AMOUNT = re.compile(
    rf"({NUMBER})[余多]? ?(?:[美欧港日]?元|圆|块钱)"
    rf"|[$¥€£] ?({NUMBER}(?: ?(?:thousand|million|billion))?)"
)
# Separators, and words for "more than", such as the 余 of 三千余元.
FILLERS = str.maketrans("", "", ", 余多")
SCALES = {"万": 1e4, "亿": 1e8, "thousand": 1e3, "million": 1e6, "billion": 1e9}
STATISTICS = (len, np.sum, np.min, np.max, np.ptp, np.mean, np.std)


class Amounts(Block):
    libraries = ("cn2an",)

    def transform(self, texts: Sequence[str]) -> Floats:
        statistics = np.zeros((len(texts), len(STATISTICS)))
        for row, amounts in enumerate(map(find_amounts, texts)):
            if amounts:
                statistics[row] = [statistic(amounts) for statistic in STATISTICS]
        return np.log1p(statistics)  # Amounts run over many orders of magnitude.


def find_amounts(text: str) -> list[float]:
    """The sums of money in a text. Currencies are not converted."""
    numbers = (
        (before or after).translate(FILLERS)
        for before, after in AMOUNT.findall(normalise_text(text, legacy=True))  # as in format 1
    )
    return [value for value in map(_value, numbers) if value is not None]


def _value(number: str) -> float | None:
    cn2an = require("cn2an", "stack")
    try:
        return float(cn2an.cn2an("一" + number if number[0] in "百千万亿佰仟" else number, "smart"))
    except (ValueError, LookupError):
        # It does not read 一点五亿 or 1.2万亿, but it reads what stands before the scale.
        for name, scale in SCALES.items():
            if number.endswith(name) and (value := _value(number.removesuffix(name) or "1")):
                return value * scale
        return None
