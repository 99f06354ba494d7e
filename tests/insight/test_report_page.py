"""The overview as data, and the page as Chromium lays it out."""

import html
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from keyboost import files
from keyboost.insight import overview
from keyboost.insight.overview import Statistics, survey
from keyboost.insight.page import render_page
from keyboost.insight.report import build_report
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


def result_of(texts, predicted, confidence=None):
    table = files.Table("result.csv", ["text"], [[text] for text in texts])
    return files.Result(files.Corpus(table), predicted, confidence)


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    """The report on a text result, and its model."""
    out = tmp_path_factory.mktemp("sample") / "out.txt"
    training = train_files(RESOURCES / "sample_keywords.txt", RESOURCES / "sample_corpus.txt", out)
    return build_report(files.read_result(out)), training.classifier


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
        ("the bank", "money", 0.55, "money"),
        ("the goal 90", "sport/football", 1.0, "football"),
        ("the goal 90", "sport/football", 0.95, "money"),
        ("the ace", "sport", 0.9, ""),
        *[(f"the bank {n}", "money", 0.5, "money") for n in range(5)],
        (" ", "", 0.0, ""),
    ]
    texts, predicted, confidence, gold = map(list, zip(*rows, strict=True))
    view = survey(build_report(result_of(texts, predicted, confidence), gold))

    assert view.statistics == Statistics(10, 1, 1, repeated=1, median_length=10, longest=11)
    assert [(top.label, top.rows) for top in view.tree] == [("money", 6), ("sport", 3), ("", 1)]
    money, sport, _ = view.tree
    (football,) = sport.children
    assert (money.words, sport.words, football.words) == (["bank"], ["goal"], ["goal"])
    assert (football.rows, football.confidence, len(football.examples)) == (2, 0.975, 1)
    bands = [band for band in view.bands if band.share]
    assert bands == [(0.5, 0.6, 6 / 9, 1.0), (0.9, 1.0, 3 / 9, 0.5)]


def test_each_category_gets_its_own_words_keywords_and_examples(sample):
    report, classifier = sample
    label_of = dict(zip(report.result.corpus.texts, report.predicted, strict=True))
    leaves = [leaf for top in survey(report, classifier).tree for leaf in top.children]
    assert len(leaves) == 8
    for leaf in leaves:
        assert {keyword.lower() for keyword in leaf.keywords} & set(leaf.words)
        assert [label_of[example.text] for example in leaf.examples] == [leaf.label] * 3


def test_a_sampled_row_counts_for_the_rows_it_stands_for(sample, monkeypatch):
    monkeypatch.setattr(overview, "SAMPLE_CHARACTERS", 100)
    # The model is sure of football, so it gives the second label next to nothing.
    result = result_of(["世界杯足球赛，英超欧冠"] * 1000, ["体育/足球"] * 900 + ["财经/股市"] * 100)
    view = survey(build_report(result), sample[1])
    assert view.sampled == 2 * overview.LEAST_SAMPLED
    assert [band.share for band in view.bands if band.share] == pytest.approx([0.1, 0.9])


def test_the_page_says_what_it_lacks_without_a_model(sample):
    report, classifier = sample
    assert "Left out: a text result holds no confidence" in render_page(report)
    assert "--model" not in render_page(report, classifier)


def test_a_result_without_any_label_or_word_has_a_page():
    assert "No row has a label" in render_page(build_report(result_of([""], [""], [0.0]), ["a"]))


def test_the_sample_fits_every_width(sample, laid_out):
    for view in laid_out(render_page(*sample)):
        assert not view["overflows"]
        assert f"{sample[0].scores.accuracy:.1%}" in view["text"]
        assert "体育/足球" in view["text"]


def test_hostile_text_stays_text_and_fits(laid_out):
    labels = [HOSTILE, "W" * 300, "长" * 100, "/".join("deep" * 5)] * 3
    texts = [f"</bdi></style>{HOSTILE}", "x" * 5000, "\u202e" + "字" * 5000, "plain"] * 3
    result = result_of(texts, labels, [0.5] * 12)
    result.corpus.table.source = HOSTILE
    shifted = labels[1:] + labels[:1]
    page = render_page(build_report(result, shifted, against=result_of(texts, shifted)))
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
