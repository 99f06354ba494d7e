"""Neural networks for `refine`. Everything here needs the extra `neural`."""

from keyboost.extras import require

require("torch", "neural")
