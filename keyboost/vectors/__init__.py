"""Pretrained sentence encoders. Everything here needs the extra `neural`."""

from keyboost.base.extras import require

require("torch", "neural")
