"""Sizes past which a file is a mistake rather than a corpus, and the sizes that we read in."""

from keyboost.base.errors import KeyboostError

# Several times the longest novel. A longer line means that the line breaks were lost.
MAX_DOCUMENT_CHARACTERS = 20_000_000

# Text packs to a third of its size and a spreadsheet to a tenth. Far tighter packing is only
# harmless while the content is small.
MAX_PACKING_RATIO = 100
ALWAYS_UNPACKED_BYTES = 200_000_000

# A batch is large enough to hide the cost of a call, and small enough to stream.
BATCH_ROWS = 20_000
BATCH_SIZE = 2_000_000  # bytes or characters

# A file's form and its text column are decided from this many rows at its start.
SAMPLE_ROWS = 1_000


def check_document_size(characters: int, place: str) -> None:
    if characters > MAX_DOCUMENT_CHARACTERS:
        raise KeyboostError(
            f"{place} is longer than the limit of {MAX_DOCUMENT_CHARACTERS:,} characters for one "
            "document; split it into shorter documents"
        )


def max_unpacked_size(packed_size: int) -> int:
    return max(ALWAYS_UNPACKED_BYTES, MAX_PACKING_RATIO * packed_size)


def check_unpacked_size(unpacked_size: int, packed_size: int, source: str) -> None:
    limit = max_unpacked_size(packed_size)
    if unpacked_size > limit:
        raise KeyboostError(
            f"{source} unpacks to more than {limit:,} bytes, the limit for a file of its size; "
            "if it is a real corpus, unpack it or save it as CSV first"
        )
