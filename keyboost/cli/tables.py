"""Plain-text tables whose columns line up in a terminal, Chinese included."""

import unicodedata
from collections.abc import Container, Sequence

NO_LABEL = "(no label)"


def display_width(text: str) -> int:
    return sum(
        0 if unicodedata.combining(char) else 1 + (unicodedata.east_asian_width(char) in "WF")
        for char in text
    )


def excerpt(text: str, characters: int) -> str:
    """The start of a text on one line, without control characters that a terminal would obey."""
    line = "".join(filter(str.isprintable, " ".join(text.split())))
    return line[:characters] + "…" * (len(line) > characters)


def format_table(rows: Sequence[Sequence[str]], left: Container[int] = (0,)) -> str:
    """Columns are right-aligned, except those in `left`. An empty row is a blank line."""
    widths = [max(map(display_width, column)) for column in zip(*filter(None, rows), strict=True)]

    def pad(column: int, cell: str) -> str:
        gap = " " * (widths[column] - display_width(cell))
        return cell + gap if column in left else gap + cell

    return "\n".join("  ".join(map(pad, range(len(row)), row)).rstrip() for row in rows)
