"""Dates as people write them."""

from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from keyboost.insight.dates import choose_period, period_of, read_dates

DAYS = st.dates(date(1971, 1, 1), date(2060, 1, 1))
FORMATS = [
    *("%Y-%m-%d", "%Y/%m/%d 23:59", "%Y.%m.%d", "%Y%m%d", "%Y-%m-%dT23:59:59.5+08:00"),
    *("%d %b %Y", "%B %d, %Y 9:05 PM", "%a, %d %b %Y 10:00:00 -0500", "%d-%b-%Y"),
    *("%a %b %d 11:35:52 +0000 %Y", "%Y-%m-%d 00:00:00"),
]


@given(DAYS)
def test_each_way_of_writing_a_date(day):
    cells = [day.strftime(form) for form in FORMATS]
    cells += [f"{day.year}/{day.month}/{day.day}", f"{day.year}年{day.month}月{day.day}日 8时"]
    assert read_dates(cells, "x") == dict.fromkeys(cells, day)


@pytest.mark.parametrize("cell", ["45293", "45293.75", "1704196800", "1704196800000"])
def test_a_number_is_a_date_only_where_one_is_expected(cell):
    assert read_dates([cell], "postcode") is None
    assert read_dates([cell], "发布时间") == {cell: date(2024, 1, 2)}
    assert read_dates([cell], "x", required=True) == {cell: date(2024, 1, 2)}


@pytest.mark.parametrize(
    "cell", ["May", "2024", "1999.5", "2.1.10", "Market 12 2024", "2024-13-01"]
)
def test_what_is_not_a_date(cell, refusal):
    assert read_dates([cell], "x") is None
    assert f"{cell!r}, which is not a date" in refusal(read_dates, [cell], "x", required=True)


@pytest.mark.parametrize(
    ("other", "order", "meant"),
    [
        ("13/2/2024 8:00", None, date(2024, 2, 1)),
        ("2/13/2024", None, date(2024, 1, 2)),
        ("3/4/2024", "dmy", date(2024, 2, 1)),
        ("3/4/2024", "mdy", date(2024, 1, 2)),
    ],
)
def test_one_date_settles_the_order_for_its_column(other, order, meant):
    assert read_dates(["1/2/2024", other], "x", order)["1/2/2024"] == meant


def test_an_order_that_cannot_be_inferred_is_named(refusal):
    message = refusal(read_dates, ["1/1/2024", "1/2/2024"], "sent")
    assert "'1/2/2024' could be 2024-02-01 (dmy) or 2024-01-02 (mdy); give --date-order" in message
    assert "(ymd)" in refusal(read_dates, ["24/01/13"], "sent")
    assert "day first in some" in refusal(read_dates, ["13/1/2024", "1/13/2024"], "sent")


@pytest.mark.parametrize(
    ("days", "period"), [(0, "day"), (30, "day"), (100, "week"), (400, "month"), (4000, "year")]
)
def test_the_period_follows_the_span(days, period):
    assert choose_period([date(2020, 1, 5), date(2020, 1, 5) + timedelta(days)]) == period


def test_a_column_of_months_is_grouped_by_month():
    assert choose_period(read_dates(["2024-01", "2024年2月", "Mar 2024"], "x").values()) == "month"


@given(DAYS, st.sampled_from(["day", "week", "month", "year"]))
def test_a_periods_number_grows_by_one_when_its_name_changes(day, period):
    (name, number), (next_name, next_number) = (
        period_of(each, period) for each in (day, day + timedelta(1))
    )
    assert next_number - number == (name != next_name)
