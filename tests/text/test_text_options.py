"""Each option changes what a model knows, and the saved model still has it."""

import numpy as np
import pytest

import keyboost

TEXTS = [
    "goal news 足球 云原生 中华人民共和国 the x once",
    "goal news 足球 云原生 中华人民共和国 the x",
    "bank news 股票 rates",
    "bank news 股票 loans",
    "bank news 股票 rates",
]


@pytest.mark.parametrize(
    ("options", "text", "term", "is_known"),
    [
        ({"features": "words"}, "足球", "足", False),
        ({"features": "characters"}, "足球", "足球", False),
        ({"segmentation": "coarse"}, "中华人民共和国", "人民", False),
        ({"segmenter": "whitespace"}, "云原生", "云原生", True),
        ({"user_dict": "dictionary.txt"}, "云原生", "云原生", True),
        ({"stop_words": "stop.txt"}, "the goal", "the", False),
        ({"stop_words": "stop.txt"}, "中华人民共和国", "中华", False),
        ({"min_token_length": 2}, "x goal", "x", False),
        ({"min_df": 1}, "once", "once", True),
        ({"min_df": 0.5}, "rates", "rates", False),
        ({"max_df": 1.0}, "news", "news", True),
        ({"max_df": 1.5, "min_df": 1}, "goal", "goal", False),
    ],
)
def test_an_option_travels_in_the_model(command, save, options, text, term, is_known):
    inputs = [save("dictionary.txt", "云原生 900 n\r\n"), save("stop.txt", "THE\r\n中華\r\n")]
    save("keywords.txt", "sport###goal\nmoney###bank")
    save("corpus.txt", "\n".join(f"{text} row{number}" for number, text in enumerate(TEXTS)))
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    command("train", "keywords.txt", "corpus.txt", "out.txt", "usual.pkl")
    command("train", "keywords.txt", "corpus.txt", "out.txt", "model.pkl", *flags)
    fresh = keyboost.train_files("keywords.txt", "corpus.txt", "out.txt", **options).classifier
    for path in inputs:
        path.unlink()

    def knows(classifier):
        return ("term", term) in [reason[:2] for reason in classifier.explain(text).reasons]

    saved = keyboost.Classifier("model.pkl")
    assert knows(saved) == is_known != knows(keyboost.Classifier("usual.pkl"))
    np.testing.assert_array_equal(saved.predict_proba(TEXTS), fresh.predict_proba(TEXTS))
