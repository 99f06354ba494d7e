"""Sizes past which a file is a mistake rather than a corpus, and the sizes of batches."""

from keyboost.base.errors import KeyboostError

# Several times the longest novel. A longer line means that the line breaks were lost.
MAX_DOCUMENT_CHARACTERS = 20_000_000

# Text compresses to a third of its size and a spreadsheet to a tenth, and a real row takes more
# than a byte. A file that is compressed far more is harmless only while its content is small.
MAX_COMPRESSION_RATIO = 100
ALWAYS_UNPACKED_BYTES, ALWAYS_UNPACKED_ROWS = 200_000_000, 2_000_000

# Every cell costs time, so a large table must have a value in a fair share of its cells.
ALWAYS_READ_CELLS, MAX_CELLS_PER_VALUE = 1_000_000, 200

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


def check_unpacked_size(unpacked_size: int, packed_size: int, source: str, rows: int = 0) -> None:
    for amount, limit, unit in (
        (unpacked_size, max(ALWAYS_UNPACKED_BYTES, MAX_COMPRESSION_RATIO * packed_size), "bytes"),
        (rows, max(ALWAYS_UNPACKED_ROWS, packed_size), "rows"),
    ):
        if amount > limit:
            raise KeyboostError(
                f"{source} unpacks to more than {limit:,} {unit}, the limit for a file of its "
                "size; if it is a real corpus, unpack it or save it as CSV first"
            )


def check_density(rows: int, columns: int, values: int, source: str) -> None:
    if rows * columns > max(ALWAYS_READ_CELLS, MAX_CELLS_PER_VALUE * values):
        raise KeyboostError(
            f"{source} reaches {rows:,} rows and {columns:,} columns with only {values:,} values, "
            f"and the limit is {MAX_CELLS_PER_VALUE} cells for each value; "
            "delete stray cells, or keep only the columns or keys that most rows have"
        )
