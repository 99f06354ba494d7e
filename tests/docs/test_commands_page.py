import re
import shutil

import pandas as pd
import pytest


@pytest.mark.parametrize("name", ["train", "predict"])
def test_every_option_is_in_the_manual(repository, python, name):
    pages = [(repository / f"docs/{page}.md").read_text("utf-8") for page in ("commands", "files")]
    documented = set(re.findall(r"`(--[a-z-]+)", "".join(pages)))
    options = set(re.findall(r"\[(--[a-z-]+)", python("-m", "keyboost", name, "--help").out))
    assert "--force" in options
    assert options <= documented


def test_the_python_lines_run(repository, sample, sample_labels, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(sample.keywords, "keywords.txt")
    pd.DataFrame({"text": sample.texts, "gold": sample.gold}).to_csv("corpus.csv", index=False)
    names = {}
    page = (repository / "docs/commands.md").read_text("utf-8")
    for block in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(block, names)
    assert names["labelled"]["predicted"].tolist() == sample_labels
    assert pd.read_parquet("result.parquet")["predicted"].tolist() == sample_labels
    assert names["search"].best_score_ > -2  # Guessing among eight labels gives -2.08.
