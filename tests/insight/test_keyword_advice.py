"""`keyboost keywords`, on three subjects that share no word."""

import random
from itertools import combinations

import pytest

from keyboost import KeyboostError, train
from keyboost.categories.taxonomy import Keyword, parse_taxonomy
from keyboost.cli import run
from keyboost.insight import corpus_sample
from keyboost.insight.keyword_advice import (
    Advice,
    advise,
    draft_topics,
    drafted_file,
    extended_file,
)
from keyboost.insight.suggestions import Suggestion

WORDS = {
    "sport": ["goal", "striker", "referee", "penalty", "stadium", "league"],
    "food": ["soup", "onion", "butter", "garlic", "oven", "pepper"],
    "space": ["orbit", "rocket", "comet", "lunar", "galaxy", "nebula"],
}
# 20 texts for each subject, and each word is in 10 of them.
TEXTS = {name: [" ".join(c) for c in combinations(words, 3)] for name, words in WORDS.items()}
SPORT_AND_FOOD = TEXTS["sport"] + TEXTS["food"]
EVERYTHING = SPORT_AND_FOOD + TEXTS["space"]
KEYWORDS = {"sport": ["goal"], "food": ["soup"]}


def checks_of(keywords, texts):
    return {check.keyword: check for check in advise(keywords, texts).checks}


def test_hits_and_conflicts_count_every_row():
    advice = advise(KEYWORDS, [*SPORT_AND_FOOD, "goal soup", "goal soup", "goal goal"])
    goal = next(check for check in advice.checks if check.keyword == "goal")
    assert (goal.hits, goal.conflicts, goal.conflicts_with) == (13, 2, "food")
    assert (advice.matched, advice.texts) == (23, 43)


def test_keywords_of_one_category_do_not_conflict():
    goal = checks_of({"sport": ["goal", "striker"], "food": ["soup"]}, SPORT_AND_FOOD)["goal"]
    assert (goal.conflicts, goal.conflicts_with, goal.agreement, goal.instead) == (0, "", 1, "")


def test_dead_keywords_come_first_then_doubtful_ones():
    keywords = {"sport": ["goal", "striker", "fresh", "cricket"], "food": ["soup", "onion"]}
    texts = SPORT_AND_FOOD + [f"fresh {text}" for text in TEXTS["food"][-4:]]
    texts += ["fresh butter oven", "fresh garlic pepper", "fresh soup oven"]
    dead, doubtful, *rest = advise(keywords, texts).checks
    assert (dead.keyword, dead.dead, dead.agreement) == ("cricket", True, None)
    assert (doubtful.keyword, doubtful.doubtful, doubtful.instead) == ("fresh", True, "food")
    assert (doubtful.agreed, doubtful.judged) == (0, 6)
    assert not any(check.dead or check.doubtful for check in rest)


def test_a_keyword_is_not_judged_by_its_own_terms():
    texts = [*SPORT_AND_FOOD, "kick", "kick!", "kicker", "kicker!", "kickoff kick", "kickoff"]
    kick = checks_of({"sport": ["goal", "kick*"], "food": ["soup"]}, texts)["kick*"]
    assert (kick.hits, kick.judged) == (6, 0)


def test_a_veto_alone_is_no_match():
    assert advise({"sport": ["goal", "!onion"], "food": ["soup"]}, SPORT_AND_FOOD).matched == 20


def test_a_veto_is_borne_out_by_any_other_label():
    veto = checks_of({"sport": ["goal", "!onion"], "food": ["soup"]}, SPORT_AND_FOOD)["!onion"]
    assert (veto.category, veto.hits, veto.conflicts, veto.agreement) == ("sport", 10, 0, 1)


def test_a_keyword_outside_the_sample_is_not_dead(monkeypatch):
    monkeypatch.setattr(corpus_sample, "MOST_TEXTS", 25)
    words = [f"word{number}" for number in range(40)]
    texts = [f"{text} {word}" for text, word in zip(SPORT_AND_FOOD, words, strict=True)]
    checks = checks_of({"sport": words[:20], "food": words[20:]}, texts)
    assert [check.hits for check in checks.values()] == [1] * 40
    assert sum(check.judged for check in checks.values()) == 25


def test_long_texts_make_a_smaller_sample(monkeypatch):
    monkeypatch.setattr(corpus_sample, "MOST_CHARACTERS", 100)
    monkeypatch.setattr(corpus_sample, "LEAST_TEXTS", 2)
    assert len(set(corpus_sample.draw([f"{number:010}" for number in range(50)]))) == 10


def test_suggestions_are_the_other_words_of_the_subject():
    texts = SPORT_AND_FOOD + [f"the goals {text}" for text in TEXTS["sport"]]
    texts += [f"the 2024 {text}" for text in TEXTS["food"]]
    for (name,), found in advise(KEYWORDS, texts).suggestions.items():
        assert {suggestion.word for suggestion in found} == set(WORDS[name][1:])
        assert {(suggestion.texts, suggestion.share) for suggestion in found} == {(20, 1)}


def test_a_subject_without_a_category_is_a_missed_topic():
    keywords = {name: WORDS[name][:3] for name in KEYWORDS}
    missed = advise(keywords, EVERYTHING).missed_topics
    assert missed
    for topic, reach, _, _ in missed:
        assert reach == 0
        assert set(topic.words) <= set(WORDS["space"])
        assert set(topic.examples) <= set(TEXTS["space"])
    assert advise({**keywords, "space": WORDS["space"][:4]}, EVERYTHING).missed_topics == []


def pile(seed=0):
    """Two rare categories among six subjects that have none."""
    rng, texts = random.Random(seed), []
    for subject in ["gold", "sugar", *"abcdef"]:
        words = [f"{first}{second}{subject}" for first in "klmno" for second in "pqrs"]
        for _ in range(40 if subject in ("gold", "sugar") else 200):
            keyword = [subject] * (len(subject) > 1 and rng.random() < 0.8)
            texts.append(" ".join(keyword + rng.sample(words, 6)))
    return texts


def test_rows_of_no_category_give_topics_and_no_suggestions():
    keywords, texts = {"gold": ["gold"], "sugar": ["sugar"]}, pile()
    advice = advise(keywords, texts)
    assert not any(check.doubtful for check in advice.checks)
    for (name,), found in advice.suggestions.items():
        assert found
        assert all(suggestion.word.endswith(name) for suggestion in found)
    subjects = {one.topic.words[0][2:] for one in advice.missed_topics if not one.label}
    assert subjects == set("abcdef")
    assert all(one.label for one in advise(keywords, texts, label_all=True).missed_topics)
    assert advise(keywords, texts, other="rest") == advice


def test_a_keyword_that_is_common_off_topic_is_doubtful():
    texts = [f"{text} bar" if row % 60 == 0 else text for row, text in enumerate(pile())]
    checks = checks_of({"gold": ["gold", "bar"], "sugar": ["sugar"]}, texts)
    assert (checks["bar"].doubtful, checks["bar"].instead) == (True, "(none)")
    assert not checks["gold"].doubtful


def test_one_category_is_enough():
    assert checks_of({"gold": ["gold"]}, pile())["gold"].agreement == 1


@pytest.mark.parametrize("multi_label", [False, True])
def test_two_aspects_of_a_review_are_no_conflict(multi_label):
    rng = random.Random(0)
    taste = ["味道很好", "味道鲜美", "牛肉很嫩", "汤很浓", "菜品新鲜", "甜品不错"]
    parking = ["停车方便", "停车免费", "不好停车"]
    texts = ["，".join(rng.sample(taste, 4) + rng.sample(parking, n % 2)) for n in range(200)]
    advice = advise({"口味": ["味道"], "停车": ["停车"]}, texts, multi_label=multi_label)
    assert [(check.conflicts, check.doubtful) for check in advice.checks] == [(0, False)] * 2
    assert {check.keyword: check.hits for check in advice.checks}["停车"] == 100


def test_only_a_single_label_model_has_conflicts_within_a_clause():
    texts = [*SPORT_AND_FOOD, "goal at 3.5 soup", "goal, soup", "soup goal. goal soup"]
    assert checks_of(KEYWORDS, texts)["goal"].conflicts == 2
    assert not any(check.conflicts for check in advise(KEYWORDS, texts, multi_label=True).checks)


def test_a_keyword_of_a_parent_agrees_with_its_child():
    keywords = {"sport": ["league"], "sport/football": ["goal", "striker"], "food": ["soup"]}
    assert checks_of(keywords, SPORT_AND_FOOD)["league"].agreement == 1


def test_words_that_training_added_are_not_listed_as_keywords():
    keywords = {"sport": ["penalty shootout"], "food": ["soup"]}
    rules = train(keywords, SPORT_AND_FOOD).classifier.model.rules.rules
    assert "penalty" in [rule.keyword.text for rule in rules if rule.keyword.stands_in]
    advice = advise(keywords, SPORT_AND_FOOD)
    assert [(check.keyword, check.hits) for check in advice.checks] == [
        ("penalty shootout", 0),
        ("soup", 10),
    ]
    assert advice.matched == 10


def test_the_checks_as_a_data_frame():
    pytest.importorskip("pandas")
    frame = advise({"sport": ["goal", "cricket"], "food": ["soup"]}, SPORT_AND_FOOD).to_frame()
    assert frame[frame.dead].keyword.tolist() == ["cricket"]
    assert frame.hits.tolist() == [0, 10, 10]
    assert frame.agreement.fillna(-1).tolist() == [-1, 1, 1]


def test_a_draft_has_one_category_for_each_subject():
    topics = draft_topics(EVERYTHING, 3)
    assert [topic.share for topic in topics] == [1 / 3] * 3
    drafted = parse_taxonomy(drafted_file(topics)).keywords.values()
    assert sorted(sorted(map(str, words)) for words in drafted) == sorted(
        map(sorted, WORDS.values())
    )


def test_the_order_of_rows_changes_nothing():
    assert advise(KEYWORDS, EVERYTHING) == advise(KEYWORDS, EVERYTHING[::-1])
    assert draft_topics(EVERYTHING, 4) == draft_topics(EVERYTHING[::-1], 4)


def test_the_extended_file_keeps_what_the_user_wrote():
    original = "# mine\nplay\\/sport###Goal | !soup  # why\n\nfood###soup"
    extended = extended_file(original, advise(parse_taxonomy(original), EVERYTHING))
    assert extended.startswith(original + "\n")
    keywords = parse_taxonomy(extended).keywords
    assert list(keywords) == [("play/sport",), ("food",)]
    assert {Keyword("Goal"), Keyword("striker")} <= set(keywords["play/sport",])


@pytest.mark.parametrize("texts", [["goal"], ["goal", ""], ["goal a", "soup a", "a b", "b"]])
def test_a_tiny_corpus_gets_checks_and_nothing_else(texts):
    advice = advise(KEYWORDS, texts)
    assert len(advice.checks) == 2
    assert not any(advice.suggestions.values())
    assert not advice.missed_topics
    with pytest.raises(KeyboostError, match="no topic stands out"):
        draft_topics(texts, 5)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "keywords.txt").write_text("sport###goal|cricket\nfood###soup\n")
    (tmp_path / "corpus.txt").write_text("\n".join(EVERYTHING))
    (tmp_path / "empty.txt").touch()
    return tmp_path


def test_the_command_reports_and_writes(folder, capsys):
    assert run(["keywords", "keywords.txt", "corpus.txt", "--output", "more.txt"]) == 0
    lines = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert " ".join(lines[0]) == "Keywords: they match 20 of 60 texts (33.3%)"
    assert lines[3] == ["dead", "cricket", "sport", "0", "0", "-"]
    assert "striker" in (folder / "more.txt").read_text()


def test_a_packed_keyword_file_reads_back(folder):
    assert run(["keywords", "keywords.txt", "corpus.txt", "--output", "more.txt.gz"]) == 0
    assert run(["train", "more.txt.gz", "corpus.txt", "result.txt"]) == 0


def test_a_draft_on_standard_output_trains(folder, capsys):
    assert run(["keywords", "corpus.txt", "--topics", "3", "--output", "-"]) == 0
    (folder / "draft.txt").write_text(capsys.readouterr().out)
    assert run(["train", "draft.txt", "corpus.txt", "result.txt"]) == 0
    labels = [line.split("\t")[1] for line in (folder / "result.txt").read_text().splitlines()]
    assert labels == [labels[0]] * 20 + [labels[20]] * 20 + [labels[40]] * 20
    assert len(set(labels)) == 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("keywords.txt corpus.txt --topics 3", "leave out KEYWORDS"),
        ("corpus.txt --multi-label", "give KEYWORDS"),
        ("corpus.txt --topics 1", "2 or more"),
        ("corpus.txt --topics 999", "at most 200"),
        ("corpus.txt --features characters", "expected words or both"),
        ("keywords.txt corpus.txt --output keywords.txt", "would change the input"),
        ("keywords.txt corpus.txt --output more.xlsx", "the extension .txt"),
        ("corpus.txt --output draft.jsonl", "the extension .txt"),
        ("corpus.txt keywords.txt", "the keyword file comes first"),
        ("keywords.txt", "no topic stands out"),
        ("empty.txt", "no rows"),
    ],
)
def test_a_mistake_is_one_line(folder, capsys, arguments, message):
    assert run(["keywords", "--quiet", *arguments.split()]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line


def test_less_certain_suggestions_are_written_as_comments():
    found = [Suggestion("goal", 50, 0.9, True), Suggestion("net", 3, 0.7, False)]
    extended = extended_file("sport###ball", Advice(0, 0, [], {("sport",): found}, []))
    assert list(map(str, parse_taxonomy(extended).keywords["sport",])) == ["ball", "goal"]
    assert "# sport###net" in extended
