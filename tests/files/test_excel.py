import datetime
import zipfile

import openpyxl
import pytest

from keyboost.files import check_fits, excel_writing, limits, read_corpus, read_table, write_table


@pytest.fixture
def workbook(tmp_path):
    def workbook(edit=lambda sheet: None, **sheets):
        book = openpyxl.Workbook()
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        edit(sheet)
        book.save(tmp_path / "in.xlsx")
        return tmp_path / "in.xlsx"

    return workbook


def values(path):
    return list(openpyxl.load_workbook(path).active.values)


def rewrite_sheet(path, old, new):
    """Make the XML say what openpyxl would not write."""
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    assert any(old in content for content in members.values())
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content.replace(old, new))


def test_title_empty_rows_and_odd_cells(workbook):
    def format_far_below(sheet):
        sheet["D50"].number_format = "0.00"

    rows = [["May"], [], ["id", "text"], [1, "goal"], [], [2, None], [3, 42], [4, "=) nice"]]
    texts = read_corpus(workbook(format_far_below, data=rows)).texts
    assert texts == ["goal", "", "", "42", "=) nice"]


def test_a_formula_gives_its_result(workbook):
    path = workbook(data=[["text"], ["=1+1"]])
    rewrite_sheet(path, b"<f>1+1</f>", b"<f>1+1</f><v>2</v>")
    assert read_corpus(path).texts == ["2"]


def test_wrongly_stated_dimensions_lose_no_rows(workbook):
    path = workbook(data=[["text"], ["a"], ["b"]])
    rewrite_sheet(path, b'ref="A1:A3"', b'ref="A1:A1"')
    assert read_corpus(path).texts == ["a", "b"]


def test_the_longest_sheet_is_read_and_named(workbook, notes):
    assert read_corpus(workbook(cover=[["Read me"]], posts=[["text"], ["a"]])).texts == ["a"]
    assert "'posts'" in notes.text


def test_cells_keep_their_types(workbook, label, tmp_path):
    def show_zeros(sheet):
        sheet["A2"].number_format = "000"

    row = [7, "goal", 1.5, datetime.datetime(2024, 5, 1), True]
    corpus = read_corpus(workbook(show_zeros, data=[["id", "text", "x", "day", "ok"], row]))
    assert values(label(corpus, tmp_path / "out.xlsx"))[1][:7] == ("007", *row[1:], "a", 0.9)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "id,long,text,x\n007,6553579468705759758,=1+1,#N/A\n"),
        ("a.jsonl", '{"id": "007", "long": 6553579468705759758, "text": "=1+1", "x": "#N/A"}'),
    ],
)
def test_ids_and_formulas_are_text_cells(save, label, tmp_path, name, content):
    out = label(read_corpus(save(name, content)), tmp_path / "out.xlsx")
    cells = openpyxl.load_workbook(out).active[2][:4]
    assert [cell.value for cell in cells] == ["007", "6553579468705759758", "=1+1", "#N/A"]
    assert {cell.data_type for cell in cells} == {"s"}


@pytest.mark.parametrize("text", ["字" * 32_768, "😀" * 16_384], ids=["plain", "pairs"])
def test_a_long_cell_is_refused_not_cut(save, label, refusal, tmp_path, text):
    corpus, out = read_corpus(save("a.txt", f"short\n{text}\n")), tmp_path / "out.xlsx"
    assert "row 2" in refusal(check_fits, out, corpus)
    assert "32,767" in refusal(label, corpus, out)
    assert not out.exists()
    check_fits("out.csv", corpus)


def test_the_longest_cell_fits(save, label, tmp_path):
    corpus = read_corpus(save("a.txt", "字" * 32_767))
    assert read_corpus(label(corpus, tmp_path / "out.xlsx")).texts == corpus.texts


def test_row_limit_counts_the_header(save, refusal, monkeypatch):
    monkeypatch.setattr(excel_writing, "MAX_ROWS", 3)
    check_fits("out.xlsx", read_corpus(save("a.txt", "a\nb\n")))
    assert "2 rows" in refusal(check_fits, "out.xlsx", read_corpus(save("a.txt", "a\nb\nc\n")))


def test_drop_down_of_many_long_names(tmp_path):
    names = [f"新闻/a, rather long name/{number}" for number in range(1000)]
    path = tmp_path / "sheet.xlsx"
    write_table(path, ["text", "label"], [["a", ""], ["b", ""]], {"label": names})
    book = openpyxl.load_workbook(path)
    (rule,) = book.active.data_validations.dataValidation
    sheet, cells = rule.formula1.split("!")
    assert str(rule.sqref) == "B2:B3"
    assert [cell.value for (cell,) in book[sheet][cells]] == names
    assert read_table(path).column("text") == ["a", "b"]


def test_not_a_workbook(save, refusal):
    assert "not an xlsx workbook" in refusal(read_corpus, save("a.xlsx", "id,text\n"))


def test_unpacked_size_limit(workbook, refusal, monkeypatch):
    monkeypatch.setattr(limits, "ALWAYS_UNPACKED_BYTES", 0)
    path = workbook(data=[["text"]] + [[f"{number}" + "a" * 30_000] for number in range(100)])
    assert "unpacks to more" in refusal(read_corpus, path)


@pytest.mark.parametrize("first_note", [2, 30])
@pytest.mark.parametrize("header", [["id", "text"], ["id", "story"], ["text"]])
def test_notes_in_an_unnamed_column_move_no_header(workbook, header, first_note):
    texts = [f"story number {number}" for number in range(90)]
    rows = [[n, text][-len(header) :] + ["ok"] * (n >= first_note) for n, text in enumerate(texts)]
    assert read_corpus(workbook(data=[header, *rows])).texts == texts


def test_an_escaped_emoji(workbook):
    assert read_corpus(workbook(data=[["text"], ["a _xD83D__xDE00_"]])).texts == ["a 😀"]


def test_a_strict_workbook_is_named(workbook, refusal):
    path = workbook(data=[["text"], ["a"]])
    usual = b"http://schemas.openxmlformats.org/spreadsheetml/2006/main"
    rewrite_sheet(path, usual, b"http://purl.oclc.org/ooxml/spreadsheetml/main")
    assert "Strict Open XML" in refusal(read_corpus, path)


def test_a_stray_cell_far_to_the_right_adds_one_column(workbook):
    path = workbook(lambda sheet: sheet.cell(2, 16_384, "x"), data=[["text"], ["a"], ["b"]])
    assert list(map(list, read_table(path).rows())) == [["a", "x"], ["b", None]]


def test_a_stray_cell_far_below_is_refused(workbook, refusal):
    path = workbook(lambda sheet: sheet.cell(1_048_576, 1, "x"), data=[["text"], ["a"]])
    assert "1,048,576 rows" in refusal(read_corpus, path)


def test_hidden_columns_stay_hidden_or_are_named(workbook, label, tmp_path, caplog):
    rows = [["id", "phone", "comment", "story"], [1, "555", "a long private remark", "a goal"]]
    path = workbook(lambda sheet: sheet.column_dimensions.group("B", "C", hidden=True), data=rows)
    for name in ("first.xlsx", "second.xlsx"):
        corpus = read_corpus(path)
        assert corpus.texts == ["a goal"]
        path = label(corpus, tmp_path / name)
        columns = openpyxl.load_workbook(path).active.column_dimensions
        assert [letter for letter in "ABCDE" if columns[letter].hidden] == ["B", "C"]
    assert not caplog.text
    label(corpus, tmp_path / "out.csv")
    assert "'phone', 'comment' are hidden" in caplog.text
