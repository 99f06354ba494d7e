"""The overview as data, and the page as Chromium lays it out."""

import html
import json
import os
import re
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

import keyboost
from keyboost import files
from keyboost.categories.sheets import Entry
from keyboost.insight import overview
from keyboost.insight.overview import Statistics, survey
from keyboost.insight.page import render_page
from keyboost.insight.pairs import co_occurrences
from keyboost.insight.report import build_report
from keyboost.insight.trends import trends
from keyboost.training.runs import train_files

RESOURCES = Path(__file__).parents[2] / "resources"
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
CHROMIUM_FLAGS = [
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
    *["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0),
]
WIDTHS = (320, 780, 1280)
HOSTILE = "\"'><script>document.title='run'<\\script><img src=x onerror=alert(1)>{{7*7}}&amp;"
# A frame can be narrower than Chromium's narrowest window.
MEASURE = """<script>onload = () => {
  const facts = [...document.querySelectorAll("iframe")].map(frame => {
    const page = frame.contentDocument, root = page.documentElement;
    page.querySelectorAll("details").forEach(details => details.open = true);
    const spills = box => box.scrollWidth > box.clientWidth;
    const elements = [...page.querySelectorAll("*")];
    return {
      overflows: [root, ...page.querySelectorAll("section, .tiles > div")].some(spills),
      tags: [...new Set(elements.map(element => element.localName))],
      attributes: [...new Set(elements.flatMap(element => element.getAttributeNames()))],
      text: page.body.innerText,
    };
  });
  document.body.textContent = JSON.stringify(facts);
}</script>"""


def result_of(texts, predicted, confidence=None, runner_up=None, groups=None):
    rows = list(map(list, zip(texts, groups or [""] * len(texts), strict=True)))
    corpus = files.Corpus(files.Table("result.csv", ["text", "group"], rows))
    return files.Result(corpus, predicted, confidence, runner_up)


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    """The report on a text result, and its model."""
    out = tmp_path_factory.mktemp("sample") / "out.txt"
    training = train_files(RESOURCES / "sample_keywords.txt", RESOURCES / "sample_corpus.txt", out)
    return build_report(files.read_result(out), model=training.classifier), training.classifier


@pytest.fixture
def laid_out(tmp_path):
    """What Chromium makes of a page at each width."""
    if not CHROMIUM:
        pytest.skip("chromium is not on PATH")

    def measure(page):
        frames = [f'<iframe width="{w}" srcdoc="{html.escape(page)}"></iframe>' for w in WIDTHS]
        harness = tmp_path / "harness.html"
        harness.write_text(f'<meta charset="utf-8">{MEASURE}{"".join(frames)}', "utf-8")
        profile = f"--user-data-dir={tmp_path / 'profile'}"
        command = [CHROMIUM, *CHROMIUM_FLAGS, profile, "--dump-dom", harness.as_uri()]
        dom = subprocess.run(command, capture_output=True, check=True, timeout=120).stdout.decode()
        return json.loads(html.unescape(re.search("<body>(.*)</body>", dom, re.DOTALL)[1]))

    return measure


def test_an_overview_counted_on_paper():
    rows = [
        ("the bank", "money", 0.55, "sport/football", "money"),
        ("the goal 90", "sport/football", 1.0, "", "football"),
        ("the goal 90", "sport/football", 0.95, "", "money"),
        ("a goal", "sport", 0.9, "sport/football", ""),
        *[(f"the bank {n}", "money", 0.5, "", "money") for n in range(5)],
        (" ", "", 0.0, "", ""),
    ]
    *columns, gold = map(list, zip(*rows, strict=True))
    view = survey(build_report(result_of(*columns), gold))

    assert view.statistics == Statistics(10, 1, 1, repeated=1, median_length=10, longest=11)
    assert [(top.label, top.rows) for top in view.tree] == [("money", 6), ("sport", 3)]
    money, sport = view.tree
    (football,) = sport.children
    assert (money.words, sport.words) == ({"bank": False}, {"goal": False})
    assert (football.rows, football.certainty.mean, len(football.typical)) == (2, 0.975, 1)
    # A parent that a row backed off to covers its children, and is not one more category.
    assert (sport.own_rows, sport.certainty.mean) == (1, pytest.approx(0.95))
    assert {category.label for category in view.categories} == {"money", "sport/football"}
    assert (money.certainty.unsure, len(money.unsure), football.unsure) == (1, 4, [])
    assert all(example.is_right for example in money.unsure)
    assert view.rivals == [("sport/football", "money", 1, "the bank")]
    assert view.remainder.rows == 1
    bands = [band for band in view.bands if band.share]
    assert bands == [(0.5, 0.6, 6 / 9, 1.0), (0.9, 1.0, 3 / 9, 0.5)]


def test_each_category_gets_its_own_words_keywords_and_examples(sample):
    report, _ = sample
    label_of = dict(zip(report.result.corpus.texts, report.result.predicted, strict=True))
    leaves = survey(report).categories
    assert len(leaves) == 8
    for leaf in leaves:
        assert any(leaf.words.values())
        assert {label_of[example.text] for example in leaf.typical + leaf.unsure} == {leaf.label}
        assert all(example.runner_up for example in leaf.unsure)


def test_words_are_whole_and_any_form_of_a_keyword_is_marked():
    texts = ["we just don't know why it's delayed http://t.co/x", "a NBA game"] * 10
    keywords = {"late": ["delay*"], "sport": ["ＮＢＡ"]}
    model = keyboost.train(keywords, texts, iters=0).classifier
    view = survey(build_report(result_of(texts, ["late", "sport"] * 10), model=model))
    words = {word: is_keyword for top in view.tree for word, is_keyword in top.words.items()}
    assert {word for word in words if words[word]} == {"delayed", "nba"}
    assert not {"we", "just", "why", "t", "s", "it", "http", "co"} & set(words)


def test_rows_of_no_category_get_their_topics():
    texts = [f"{topic} {n}" for n, topic in enumerate(["rain forecast", "pasta recipe"] * 25)]
    remainder = survey(build_report(result_of([*texts, "goal"], [""] * 50 + ["sport"]))).remainder
    topics = [set(topic.words) for topic in remainder.topics]
    assert sorted(map(sorted, topics)) == [["forecast", "rain"], ["pasta", "recipe"]]


def test_labels_that_occur_together_are_counted():
    report = build_report(result_of(list("vwxyz"), ["a|b", "b|a|c", "c|c/d", "", "b|a"]))
    assert [pair[:3] for pair in co_occurrences(report)] == [
        ("a", "b", 3),
        ("a", "c", 1),
        ("b", "c", 1),
    ]
    assert report.sizes() == {"a": 3, "b": 3, "c": 2, "c/d": 1, "": 1}


def test_a_trend_leaves_gaps_in_time_and_skips_periods_with_few_rows():
    days = ["2024-01-01"] * 30 + ["2024-01-02"] * 30 + ["2024-01-04"] + ["2024-01-05"] * 30
    report = build_report(result_of(days, ["a"] * 45 + ["b"] * 46, groups=days), by="group")
    volume, b, _ = trends(report.by, most=2)
    assert [point.x for point in volume.points] == [0, 25, 75, 100]
    assert [(point.x, point.y) for point in b.points] == [(0, 100), (25, 54.5), (100, 9.1)]


def test_a_sampled_row_counts_for_the_rows_it_stands_for(sample, monkeypatch):
    monkeypatch.setattr(overview, "SAMPLE_CHARACTERS", 100)
    # The model is sure of football, so it gives the second label next to nothing.
    result = result_of(["世界杯足球赛，英超欧冠"] * 1000, ["体育/足球"] * 900 + ["财经/股市"] * 100)
    view = survey(replace(build_report(result), classifier=sample[1]))
    assert view.sampled == 2 * overview.LEAST_SAMPLED
    assert [band.share for band in view.bands if band.share] == pytest.approx([0.1, 0.9])


def test_the_page_says_what_it_lacks_without_a_model(sample):
    report = build_report(sample[0].result)
    assert "Left out: a text result holds no confidence" in render_page(report)
    assert "--model" not in render_page(report, sample[1])


def test_one_row_without_a_label_is_not_rounded_away():
    page = render_page(build_report(result_of(["text"] * 5000, ["a"] * 4999 + [""])))
    assert '<dt>Labelled</dt><dd class="value">&gt;99.9%' in page


def test_a_notebook_shows_the_page_in_a_frame(sample):
    report, _ = sample
    source = re.fullmatch('<iframe sandbox srcdoc="([^"]*)" [^>]*></iframe>', report._repr_html_())
    assert html.unescape(source[1]).replace('<base href="about:srcdoc">', "") == render_page(report)
    assert len(repr(report)) < 300


def test_a_result_without_any_label_or_word_has_a_page():
    assert "No row has a label" in render_page(build_report(result_of([""], [""], [0.0]), ["a"]))


def test_the_sample_fits_every_width(sample, laid_out):
    for view in laid_out(render_page(*sample)):
        assert not view["overflows"]
        assert f"{sample[0].scores.accuracy:.1%}" in view["text"]
        assert "体育/足球" in view["text"]


@pytest.mark.parametrize("groups", [[HOSTILE, "G" * 300], ["2024-01-01", "2024-01-09"]])
def test_hostile_text_stays_text_and_fits(laid_out, groups):
    labels = [HOSTILE, "W" * 300, f"{'长' * 100}|{HOSTILE}", "/".join("deep" * 5), ""] * 4
    texts = [f"</bdi></style>{HOSTILE}", "x" * 5000, "\u202e" + "字" * 5000, "plain"] * 5
    shifted = labels[1:] + labels[:1]
    result = result_of(texts, labels, [0.5] * 20, shifted, groups * 10)
    result.corpus.table.source, result.matched_keywords = HOSTILE, labels
    sheet = [Entry(texts[row], shifted[row] or "none", True, row + 1) for row in range(10)]
    against = result_of(texts, shifted)
    page = render_page(build_report(result, shifted, None, against, sheet, by="group"))
    for view in laid_out(page):
        assert not view["overflows"]
        assert not {"script", "img", "link"} & set(view["tags"])
        assert not {"src", "onerror"} & set(view["attributes"])
        assert texts[0] in view["text"]


@pytest.mark.parametrize("categories", [64, 150])  # 150 is past every limit of the layout
def test_many_categories_fit(categories, laid_out):
    gold = [f"类别{row % categories}" for row in range(5 * categories)]
    predicted = gold[:categories][::-1] + gold[categories:]
    texts = [f"word{label[2:]} text" for label in predicted]
    page = render_page(build_report(result_of(texts, predicted, [0.5] * len(gold)), gold))
    for view in laid_out(page):
        assert not view["overflows"]
        assert set(re.findall(r"类别\d+", view["text"])) == set(gold)
