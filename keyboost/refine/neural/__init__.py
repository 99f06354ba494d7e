"""Neural networks for `refine`. Everything here needs the extra `neural`."""

from keyboost.base.extras import require

require("torch", "neural")
