"""Reading a column of dates as people write them, and grouping the dates into periods."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from datetime import date, timedelta

from keyboost.base.errors import KeyboostError

PERIODS = ("day", "week", "month", "year")
DATE_ORDERS = ("dmy", "mdy", "ymd")
# The longest span, in days, for which each period still gives a readable number of groups.
LONGEST_SPANS = {"day": 45, "week": 182, "month": 6 * 365}
# A column holds dates if this share of its filled cells do. The rest may say "unknown".
LEAST_DATES = 0.8

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
TIME = re.compile(r"(?:(?<=\d)t|(?<!\d))\d\d?:\d\d\S*(?: ?[ap]m)?(?: ?[+-]\d\d:?\d\d)?")
YEAR_FIRST = re.compile(r"(\d{4}) ?[-/.年] ?(\d\d?) ?(?:[-/.月] ?(\d\d?)(?![\d/.-])|月?$)")
DIGITS_ONLY = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)(?:[t ]?\d{6}z?)?$")
# The look-ahead keeps out a version number such as 2.1.10.
ANY_ORDER = re.compile(
    r"(?!(?:\d\.\d+|\d+\.\d)\.\d\d$)(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d)(?![\d/.-])"
)
MONTH_NAME = re.compile(rf"(?<![a-z])({'|'.join(MONTHS)})(?:[a-z]*(?:uary|ber)|ch|il|e|y|ust|t)?\b")
# A plain number is read as a date only under such a header, or when a period is asked for.
DATE_HEADER = re.compile(r"date|time|created|日期|时间", re.IGNORECASE)
EXCEL_DAYS, EXCEL_EPOCH = (10_000, 80_000), date(1899, 12, 30)
UNIX_SECONDS, UNIX_EPOCH = (3e8, 4e9), date(1970, 1, 1)

Numbers = tuple[int, int, int]


def read_dates(
    cells: Sequence[str], column: str, order: str | None = None, required: bool = False
) -> dict[str, date] | None:
    """The date in each cell that holds one, or None if the column does not hold dates.

    A time of day and a time zone are ignored, so a date stays as it was written.

    Args:
        cells: The column's cells.
        column: The column's name.
        order: One of DATE_ORDERS, for dates such as 1/2/2024. By default it is inferred.
        required: Raise an error instead of returning None.

    >>> read_dates(["2024年1月2日"], "posted")
    {'2024年1月2日': datetime.date(2024, 1, 2)}
    """
    counts = Counter(cell for cell in cells if cell.strip())
    reads_numbers = required or bool(DATE_HEADER.search(column))
    dates: dict[str, date] = {}
    unordered: dict[str, Numbers] = {}
    for cell in counts:
        text = unicodedata.normalize("NFKC", cell).strip().lower()
        if match := ANY_ORDER.match(text):
            unordered[cell] = (int(match[1]), int(match[2]), int(match[3]))
        elif found := _unambiguous_date(text) or (reads_numbers and _number_as_date(text)):
            dates[cell] = found

    def is_enough(*found: Iterable[str]) -> bool:
        rows = sum(counts[cell] for part in found for cell in part)
        return rows > 0 and rows >= LEAST_DATES * counts.total()

    if unordered and is_enough(dates, unordered):
        dates |= _in_one_order(unordered, column, order)
    if is_enough(dates):
        return dates
    if required:
        example = next((cell for cell in counts if cell not in dates), "")
        raise KeyboostError(
            f"the column {column!r} holds {example[:40]!r}, which is not a date; "
            "write dates as 2024-01-02, or leave out --period and --date-order"
        )
    return None


def choose_period(dates: Collection[date]) -> str:
    """The shortest period that does not give too many groups."""
    span = (max(dates) - min(dates)).days
    are_months = span > 0 and all(day.day == 1 for day in dates)
    fitting = (period for period, longest in LONGEST_SPANS.items() if span <= longest)
    return next((period for period in fitting if period == "month" or not are_months), "year")


def period_of(day: date, period: str) -> tuple[str, int]:
    """The name of the period that holds `day`, and a number that grows by one with each period.

    >>> period_of(date(2024, 12, 30), "week")[0], period_of(date(2024, 12, 30), "month")[0]
    ('2025-W01', '2024-12')
    """
    if period == "day":
        return day.isoformat(), day.toordinal()
    if period == "week":
        year, week, _ = day.isocalendar()
        return f"{year}-W{week:02}", (day.toordinal() - 1) // 7
    if period == "month":
        return f"{day.year}-{day.month:02}", 12 * day.year + day.month
    return str(day.year), day.year


def _unambiguous_date(text: str) -> date | None:
    if match := YEAR_FIRST.match(text) or DIGITS_ONLY.match(text):
        # A number such as 1999.5 is more likely a price than a month.
        is_decimal = match[3] is None and "." in text
        return None if is_decimal else _date(int(match[1]), int(match[2]), int(match[3] or 1))
    if not (name := MONTH_NAME.search(text)):
        return None
    month, numbers = MONTHS.index(name[1]) + 1, re.findall(r"\d{1,4}", TIME.sub(" ", text))
    if len(numbers) == 2:
        day, year = reversed(numbers) if len(numbers[0]) == 4 else numbers
        return _date(int(year), month, int(day))
    return _date(int(numbers[0]), month, 1) if list(map(len, numbers)) == [4] else None


def _number_as_date(text: str) -> date | None:
    """Excel counts days, and Unix counts seconds or milliseconds."""
    with suppress(ValueError):
        number = float(text)
        if EXCEL_DAYS[0] <= number < EXCEL_DAYS[1]:
            return EXCEL_EPOCH + timedelta(days=int(number))
        for seconds in (number, number / 1000):
            if UNIX_SECONDS[0] <= seconds < UNIX_SECONDS[1]:
                return UNIX_EPOCH + timedelta(seconds=seconds)
    return None


def _in_one_order(cells: dict[str, Numbers], column: str, order: str | None) -> dict[str, date]:
    """Read dates such as 1/2/2024 in the one order of day, month and year that fits them all."""
    readings = {
        name: {
            numbers: found
            for numbers in set(cells.values())
            if (found := _date(*(numbers[name.index(part)] for part in "ymd")))
        }
        for name in ([order] if order else DATE_ORDERS)
    }
    # A cell that is a date in no order, such as 00/00/0000, says nothing about the order.
    possible = set[Numbers]().union(*readings.values())
    fitting = {name: dates for name, dates in readings.items() if len(dates) == len(possible)}
    if not fitting:
        raise KeyboostError(
            f"the column {column!r} has the day first in some dates and the month first in "
            "others; write them all as 2024-01-02"
        )
    chosen = next(iter(fitting.values()))
    for cell, numbers in cells.items():
        if any(dates.get(numbers) != chosen.get(numbers) for dates in fitting.values()):
            meanings = " or ".join(f"{dates[numbers]} ({name})" for name, dates in fitting.items())
            raise KeyboostError(
                f"the order of day and month is ambiguous in the column {column!r}: "
                f"{cell[:40]!r} could be {meanings}; give --date-order"
            )
    return {cell: chosen[numbers] for cell, numbers in cells.items() if numbers in chosen}


def _date(year: int, month: int, day: int) -> date | None:
    if year < 100:  # as strptime reads a year of two digits
        year += 2000 if year < 69 else 1900
    try:
        return date(year, month, day)
    except ValueError:
        return None
