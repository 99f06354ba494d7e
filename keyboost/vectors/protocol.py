"""What training and the saved model need from a sentence encoder. It imports nothing heavy."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from keyboost.base.arrays import Floats


class EncoderSettings(NamedTuple):
    """All that is needed to open an encoder again. A model file stores them."""

    name: str  # on Hugging Face, or a folder
    prompt: str | None = None  # put before every text; None leaves it to the encoder
    most_tokens: int | None = None  # None leaves it to the encoder
    low_precision: bool = False  # whether to use bfloat16 where the hardware is faster with it


class Encoder(Protocol):
    settings: EncoderSettings
    # The embedding of one fixed text. It tells encoders apart, whatever they are called.
    probe: Floats
    # Differs between any two encoders that would embed some text differently.
    identity: bytes

    def embed(self, texts: Sequence[str]) -> Floats:
        """Shape (texts, dimensions), each row of length 1."""

    def count_tokens(self, texts: Sequence[str]) -> list[int]:
        """How many tokens of each text the encoder reads. The cost of embedding follows it."""
