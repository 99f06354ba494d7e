"""Telling Chinese texts from others. The two share so few words that they are learnt apart."""

import numpy as np

from keyboost.base.arrays import Bools, Floats, Sparse

# A text is Chinese if this share of its terms is. Chinese texts often hold Latin names and numbers.
CHINESE_SHARE = 0.2


def are_chinese(values: Sparse | Floats, is_chinese_term: Bools) -> Bools:
    """For each row of term values, or for one vector of them, whether its text is Chinese."""
    is_chinese: Bools = values @ (is_chinese_term.astype(np.float32) - CHINESE_SHARE) > 0
    return is_chinese
