"""The rules of the keyword vote, seen through a model with no rounds of EM."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import keyboost
from keyboost.categories.matching import KeywordMatcher
from keyboost.categories.taxonomy import Keyword, parse_taxonomy
from keyboost.text.counting import normalise_batches
from keyboost.text.normalising import ROW_END


def vote(lines, text, **options):
    """Each label's share. One more category lets a text without a match train."""
    taxonomy = parse_taxonomy(f"{lines}\nspare###spare", leaves_only="leaves_only" in options)
    classifier = keyboost.train(taxonomy, [text, "spare"], iters=0, **options).classifier
    shares = pytest.approx(dict(classifier.predict_text(text, top_n=9)))
    assert dict(classifier.predict_texts([text], top_n=9)[0]) == shares
    return shares


@pytest.mark.parametrize(
    ("keyword", "text"),
    [
        ("人工智能", "发展人工智能产业"),
        ("智能产", "发展人工智能产业"),
        ("经济", "全球經濟放緩"),
        ("經濟", "全球经济放缓"),
        ("New York", "in NEW \t york, today"),
        ("Wi-Fi", "免费wi‑fi覆盖"),
        ("ＮＢＡ", "nba总决赛"),
        ("NBA", "#ＮＢＡ#总决赛"),
        ("C++", "learn c++."),
        ("C++", "new in C++11"),
        ("C#", "用C#写"),
        (".NET", "ASP.NET Core"),
        ("冯·诺伊曼", "冯・诺伊曼结构"),
        ("5G", "新款5G手机"),
        ("A股", "今日A股大涨"),
        ("AI", "AI's rise"),
        ("invest*", "Investors flee"),
        ("invest*", "invest"),
        (r"A\*", "the A* search"),
        ("⚽", "今晚⚽\ufe0f"),
        ("A股", "今日 A 股大涨"),
        ("A 股", "今日a股大涨"),
        ("新款5G手机", "新款 5G  手机"),
        ("C++工程师", "招聘 C++ 工程师"),
        ("歼-20", "歼20首飞"),
        ("long term", "a long-term plan"),
        ("long-term", "in the long\nterm"),
        ("state of the art", "state-of-the-art"),
        ("COVID-19", "covid19 cases"),
        ("R&D", "R&amp;D costs"),
        ("R&D", "R&amp;amp;D costs"),
        ("R&amp;D", "R&D costs"),
        ("café", "caf&eacute;"),
        ("new york", "New&nbsp;York"),
        ("世界", "&#19990;&#x754C;"),
        ('"world cup"', "the World Cup final"),
        ("econom* polic*", "Economic policies"),
        ("econom* polic*", "economy-policy"),
        ("*flation", "stagflation"),
        ("wom*n", "women"),
        ("interest *ates", "interest  rates"),
        ("*经济*", "全球经济放缓"),
        ("M*A*S*H", "watch M*A*S*H"),
        ("IT", "ß\u200b&amp; the IT desk"),
        ("ＩＴ", "ＩＴ desk"),
        ("it", "the IT desk"),
        ("LED", "led灯"),
        ("US Open", "the US open"),
        ("vitamin A", "vitamin a"),
        ("NBA", "the nba finals"),
        ("FOOTBALL", "football"),
        ("경제", "한국경제가 어렵다"),
        ("AI", "AI가 온다"),
        ("ฟุตบอล", "ผมชอบฟุตบอลมาก"),
        ("اقتصاد", "والاقتصاد العالمي"),
        ("כדורגל", "בכדורגל"),
        ("サッカー", "サッカーW杯"),
        ("400-820-8820", "call 400 820 8820"),
    ],
)
def test_a_keyword_matches_as_typed(keyword, text):
    assert vote(f"a###{keyword}", text) == {"a": 1}


@pytest.mark.parametrize(
    ("keyword", "text"),
    [
        ("AI", "he said"),
        ("AI", "first aid"),
        ("5G", "15GB"),
        ("5G", "5GB"),
        ("caf", "café"),
        ("C", "C++, C++11 and C#"),
        (".NET", "a.network"),
        ("invest", "investors"),
        ("invest*", "reinvest"),
        (r"A\*", "About"),
        ("New York", "New Yorker"),
        ("long term", "longterm"),
        ("long term", "too long - term ends"),
        ("A股", "NBA 股"),
        ("*flation", "inflationary"),
        ("econom* polic*", "economic and social policy"),
        ("wom*n", "womanly"),
        ("*ST", "the first"),
        ("IT", "I liked it"),
        ("IT", "It is ß\u200b&amp; it, NOT"),
        ("WHO", "Who knew?"),
        ("US Open", "let us open it"),
        ("LED*", "ledger"),
        ("мир", "мирный"),
        ("®", "?a=1&region=2"),
    ],
)
def test_a_latin_keyword_respects_word_boundaries(keyword, text):
    assert vote(f"a###{keyword}", text) == {}


@pytest.mark.parametrize(
    ("lines", "text", "shares"),
    [
        ("good###满意\nbad###不满意", "很不满意", {"bad": 1}),
        ("good###满意\nbad###不满意", "不满意还是满意", {"good": 1 / 2, "bad": 1 / 2}),
        ("uk###York\nus###New York", "New York", {"us": 1}),
        ("news###report\nnews/stock###share", "report on a share", {"news/stock": 1}),
        ("news###report\nnews/stock###share", "report", {"news": 1}),
        ("a###x\na/b/c###y\nd###z", "x y z", {"a/b/c": 1 / 2, "d": 1 / 2}),
        ("a###x|y\nb###X", "x y", {"a": 3 / 4, "b": 1 / 4}),
        ("a###x|y\nb###z", "z x y", {"a": 2 / 3, "b": 1 / 3}),
        ("a###x|X|ｘ\nb###z", "x z", {"a": 1 / 2, "b": 1 / 2}),
        ("a###x y|x-y\nb###z", "x-y z", {"a": 1 / 2, "b": 1 / 2}),
        ("a###IT\nb###z", "it IT it z", {"a": 1 / 2, "b": 1 / 2}),
        # The longest match is chosen before ancestors are dropped, and they before sharing.
        ("a###x y\na/b###y", "x y", {"a": 1}),
        ("a###x\na/b###y\nc###x", "x y", {"a/b": 1 / 2, "c": 1 / 2}),
        ("fruit###apple|!phone\ntech###apple", "apple phone", {"tech": 1}),
        ("fruit###apple|!phone*", "apple phones", {}),
        ("a###!no\na/b###x\nc###y", "x y no", {"c": 1}),
        ("a###x\na/b###y|!no", "x y no", {"a": 1}),
        ("good###好|不满意|!满意", "不满意", {"good": 1}),
    ],
)
def test_matches_are_resolved_in_order_and_then_vote(lines, text, shares):
    assert vote(lines, text) == shares


@pytest.mark.parametrize(
    ("text", "shares"),
    [("z x y", {"b": 1}), ("x z z", {"a/c": 1}), ("parent z x", {"b": 1}), ("parent z", {"a": 1})],
)
def test_in_classic_the_first_match_that_is_left_decides(text, shares):
    assert vote("a###parent\na/c###x|y\nb###z", text, method="classic") == shares


@pytest.mark.parametrize(
    ("text", "shares"),
    [
        ("sport", {"s/ball": 1 / 2, "s/ski": 1 / 2}),
        ("sport snow", {"s/ski": 1}),
        ("sport summer", {"s/ball": 1}),
    ],
)
def test_with_leaves_only_a_parents_keyword_means_some_leaf(text, shares):
    assert vote("s###sport\ns/ball###goal\ns/ski###snow|!summer", text, leaves_only=True) == shares


def test_a_keyword_matches_across_another_segmenters_cuts():
    assert vote("a###人工智能", "发展 人工 智能", segmenter="whitespace") == {"a": 1}


def test_no_keywords_find_nothing():
    assert KeywordMatcher([]).find(f"a{ROW_END}b", 2) == [(), ()]


def test_capitals_are_judged_in_each_row_of_a_batch():
    texts = ["ß ﬁ it", "&amp;\u200b IT", "数 据 it, Is", "数 据, IT", "it"]
    matcher = KeywordMatcher([Keyword("IT")], presegmented=True)
    (batch,) = normalise_batches(texts)
    assert matcher.find(*batch) == [(), (0,), (), (0,), ()]


@pytest.mark.parametrize(
    ("keyword", "text", "found"),
    [
        ("IT", "liked it", (0,)),
        ("New York", "new   york", (0,)),
        ("long term", "long-term", ()),
        ("A股", "A 股", ()),
        ("R&D", "R&amp;D", ()),
        ("*flation", "inflation", ()),
        ("경제", "경제가", ()),
    ],
)
def test_a_format_1_model_keeps_its_rules(keyword, text, found):
    (batch,) = normalise_batches([text], legacy=True)
    assert KeywordMatcher([Keyword(keyword)], legacy=True).find(*batch) == [found]


def test_a_veto_holds_after_em(sample):
    keywords = sample.keywords.read_text("utf-8").replace("###足球", "###!广告|足球")
    classifier = keyboost.train(parse_taxonomy(keywords), sample.texts).classifier
    assert "体育/足球" in dict(classifier.predict_text("世界杯足球"))
    assert "体育/足球" not in dict(classifier.predict_text("世界杯足球广告", top_n=8))


def brute_force(keywords, text):
    def is_latin(position):
        return 0 <= position < len(text) and text[position] in "ab"

    def splits_a_word(position):
        return is_latin(position - 1) and is_latin(position)

    matches = [
        (range(start, start + len(keyword.text)), number)
        for start in range(len(text))
        for number, keyword in enumerate(keywords)
        if text.startswith(keyword.text, start)
        and not splits_a_word(start)
        and (keyword.prefix or not splits_a_word(start + len(keyword.text)))
    ]
    kept = []
    for span, number in sorted(matches, key=lambda match: -len(match[0])):
        if all(span == other or set(span).isdisjoint(other) for other, _ in kept):
            kept.append((span, number))
    return tuple(number for _, number in sorted((span.start, number) for span, number in kept))


LETTERS = "ab中文."


@settings(max_examples=150)
@given(
    st.lists(
        st.builds(
            lambda text, prefix: Keyword(text, prefix),
            st.text(LETTERS, min_size=1, max_size=3),
            st.booleans(),
        ),
        min_size=3,
    ),
    st.lists(st.text(LETTERS, min_size=6), min_size=1, max_size=3),
)
def test_the_matcher_equals_a_plain_loop(keywords, texts):
    found = KeywordMatcher(keywords).find(ROW_END.join(texts), len(texts))
    assert found == [brute_force(keywords, text) for text in texts]
