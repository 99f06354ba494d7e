import re
import shlex
import shutil

from openpyxl import load_workbook

from keyboost import files


def fill_in(path, gold):
    book = load_workbook(path)
    for row, *_, label, _weight in book.worksheets[0].iter_rows(min_row=2):
        label.value = gold[row.value - 1]
    book.save(path)


def test_the_commands_of_the_page_run_in_order(repository, sample, command, tmp_path):
    shutil.copytree(repository / "resources", tmp_path / "resources")
    blocks = re.findall(r"```sh\n(.*?)```", (repository / "docs/loop.md").read_text("utf-8"), re.S)
    lines = [shlex.split(line) for block in blocks for line in block.splitlines()]
    lines = [words[1:] for words in lines if words[0] == "keyboost"]
    assert {words[0] for words in lines} == {"keywords", "train", "report", "predict", "review"}

    for words in lines:
        outcome = command(*words)
        assert outcome.status == 0, outcome.err
        if words[0] == "review":
            fill_in(words[2], sample.gold)

    assert "95%" in outcome.out
    assert files.read_result("output/third.csv").confidence.count(1) >= 30
