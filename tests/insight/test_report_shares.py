"""Shares by group, and their correction by an audit."""

import json
import random
import sys
from datetime import datetime, timedelta

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.stats import beta, binomtest

from keyboost import files
from keyboost.categories.sheets import Entry
from keyboost.insight.intervals import Tally, estimate_share, wilson_interval
from keyboost.insight.report import build_report
from keyboost.insight.review import choose_rows


def result_of(predicted, texts=None, **columns):
    texts = texts or [f"text {row}" for row in range(len(predicted))]
    rows = list(map(list, zip(texts, *columns.values(), strict=True)))
    corpus = files.Corpus(files.Table("result.csv", ["text", *columns], rows))
    return files.Result(corpus, predicted, [0.9] * len(rows))


@pytest.fixture
def frame(command):
    draw = random.Random(0)
    rows = [
        (
            f"text {row}",
            draw.choice(["shop 10", "shop 2", "=北京"]),
            datetime(2023, 11, 20) + timedelta(hours=draw.randrange(24 * 90)),
            draw.choice(["a/x", "a/y", "b", "", "b|a/x", "a/x|a/y"]),
        )
        for row in range(300)
    ]
    header = ["text", "shop", "sent", "predicted"]
    files.write_table("result.xlsx", header, rows)
    return pd.DataFrame(rows, columns=header)


@pytest.mark.parametrize("level", [1, 2])
@pytest.mark.parametrize(
    ("options", "form"),
    [("shop", None), ("sent", "%G-W%V"), ("sent --period day", "%F"), ("3 --period year", "%Y")],
)
def test_shares_equal_a_crosstab(frame, command, options, form, level):
    frame["group"] = frame["sent"].dt.strftime(form) if form else frame["shop"]
    frame["label"] = [
        sorted({"/".join(label.split("/")[:level]) for label in cell.split("|")})
        for cell in frame["predicted"]
    ]
    pairs = frame.explode("label", ignore_index=True)
    counts = pd.crosstab(pairs["group"], pairs["label"])
    shares = counts.div(frame["group"].value_counts(), axis=0)

    arguments = f"result.xlsx --level {level} --json --shares out.jsonl --by {options}"
    groups = json.loads(command("report", *arguments.split()).out)["by"]["groups"]
    assert {group["name"]: group["counts"] for group in groups} == {
        name: row[row > 0].to_dict() for name, row in counts.iterrows()
    }
    table = pd.DataFrame(map(json.loads, files.read_text("out.jsonl").splitlines()))
    written = table.pivot(index=table.columns[0], columns="category", values="share")
    np.testing.assert_allclose(written, shares)


def test_the_terminal_shows_groups_in_natural_order(frame, command):
    out = command("report", "result.xlsx", "--by", "shop").out
    assert " ".join(out.splitlines()[2].split()) == "category =北京 shop 2 shop 10"
    assert "counts of predictions" in out


def test_cells_without_a_date_are_kept_and_named(caplog):
    days = ["2024-01-02"] * 8 + ["n/a", ""]
    by = build_report(result_of(["a"] * 10, day=days), by="day").by
    assert [(group.name, group.rows) for group in by.groups] == [("2024-01-02", 8), ("", 2)]
    assert "no date in 1 rows, such as 'n/a'" in caplog.text


def test_a_column_of_identifiers_is_refused(refusal):
    assert "6,000 groups" in refusal(build_report, result_of(["a"] * 6000), by="text")


def test_frames_hold_the_same_figures(monkeypatch, refusal):
    result = result_of(["a", "a", "b"], rows=["x", "y", "y"])
    report = build_report(result, ["a", "b", "b"], by="rows")
    assert report.scores.to_frame().loc["a"].tolist() == [0.5, 1, 2 / 3, 1]
    assert report.shares.to_frame().to_numpy().tolist() == [["a", 2, 2 / 3], ["b", 1, 1 / 3]]
    by = report.by.to_frame().set_index(["input_rows", "category"])
    assert by["share"].to_dict() == {("x", "a"): 1, ("x", "b"): 0, ("y", "a"): 0.5, ("y", "b"): 0.5}
    monkeypatch.setitem(sys.modules, "pandas", None)
    assert "pip install pandas" in refusal(report.shares.to_frame)


@given(st.integers(0, 300), st.integers(0, 300))
def test_wilsons_interval_equals_scipys(right, wrong):
    assume(right + wrong)
    expected = binomtest(right, right + wrong).proportion_ci(method="wilson")
    assert wilson_interval(right, right + wrong) == pytest.approx(tuple(expected), abs=1e-6)


def test_a_share_with_one_stratum_has_jeffreys_interval():
    estimate = estimate_share(1, Tally(7, 20), 0, Tally(0, 0))
    assert estimate == pytest.approx((0.35, *beta(7.5, 13.5).interval(0.95)))


def test_a_weighted_audit_on_paper():
    # 10 rows of "a", 80 without a label, and 10 blank rows, which no audit is drawn from.
    texts = [f"text {row}" for row in range(90)] + [""] * 10
    result = result_of(["a"] * 10 + [""] * 90, texts, half=["x", "y"] * 50)
    answers = {0: "a", 2: "none", 10: "a", 12: "none", 14: "无", 16: "none"}
    sheet = [
        Entry(texts[row], label, True, row + 1, 5 if row < 10 else 20)
        for row, label in answers.items()
    ]
    report = build_report(result, sheet=sheet, by="half")
    audit, corrected = report.audit, report.shares.groups[0].corrected
    assert (audit.rows, audit.right, audit.accuracy) == (6, 4, pytest.approx(65 / 90))
    assert (audit.precision, audit.recall) == pytest.approx((5 / 10, 5 / 25))
    assert audit.categories["a"][:2] == (2, 1)
    assert (corrected["a"].value, corrected[""].value) == pytest.approx((0.25, 0.75))
    audited, unaudited = report.by.groups
    assert (audited.corrected["a"].value, unaudited.corrected) == (pytest.approx(0.25), {})


def test_intervals_hold_the_truth_and_beat_the_audit_alone():
    rng = np.random.default_rng(0)
    names, sizes = np.array(["", "big", "mid", "rare"]), [0.6, 0.3, 0.08, 0.02]
    gold = rng.choice(names, 3000, p=sizes)
    predicted = np.where(rng.random(3000) < 0.15, rng.choice(names, 3000), gold)
    result, held, widths, plain_widths = result_of(predicted.tolist()), [], [], []
    for seed in range(60):
        rows = choose_rows(result, rows=0, audit=200, seed=seed)
        sheet = [Entry(r.text, gold[r.row - 1] or "none", True, r.row, r.weight) for r in rows]
        report = build_report(result, sheet=sheet)
        held.append(report.audit.low <= np.mean(gold == predicted) <= report.audit.high)
        for name, (_, low, high) in report.shares.groups[0].corrected.items():
            held.append(low <= np.mean(gold == name) <= high)
            widths.append(high - low)
            plain_widths.append(np.ptp(wilson_interval(200 * np.mean(gold == name), 200)))
    assert np.mean(held) >= 0.93
    assert np.mean(widths) < 0.7 * np.mean(plain_widths)


def test_a_sheet_that_lost_its_weights_is_noticed(caplog):
    result = result_of(["a"] * 100 + [""] * 2900)
    build_report(result, sheet=[Entry(f"text {row}", "a", True) for row in range(0, 3000, 30)])
    assert "weight" not in caplog.text
    rows = choose_rows(result, rows=0, audit=100)
    build_report(result, sheet=[Entry(row.text, "a", True) for row in rows])
    assert "column 'weight'" in caplog.text
