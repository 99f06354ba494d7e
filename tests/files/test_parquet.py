import datetime
import json
import sys
from decimal import Decimal

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from keyboost.files import limits, read_corpus, read_result, read_table

MAY = datetime.datetime(2024, 5, 1, 10)
TYPED = pa.table(
    {
        "text": pa.array(["世界杯决赛", None, "房价上涨"], pa.large_string()),
        "id": pa.array([2**64 - 1, None, 3], pa.uint64()),
        "small": pa.array([1.5, None, 2], pa.float32()),
        "kind": pa.array(["a", "b", "a"]).dictionary_encode(),
        "day": [MAY.date(), None, None],
        "moment": pa.array([1_714_557_600_000_000_001, None, 0], pa.timestamp("ns", "UTC")),
        "price": [Decimal("12345678901234567890.12"), None, Decimal(1)],
        "tags": [["x"], [], None],
        "extra": [{"at": MAY}, None, None],
        "raw": [b"\xff", None, b""],
    }
)
LABELS = ["体育/足球", "", "财经/楼市"]


@pytest.fixture
def predict(command, sample_model, monkeypatch):
    """Label a file in batches of two rows."""
    monkeypatch.setattr(limits, "BATCH_ROWS", 2)
    return lambda source, out: command("predict", sample_model, "--input", source, "--output", out)


def test_every_column_keeps_its_type_and_values(predict):
    pq.write_table(TYPED, "in.parquet")
    assert predict("in.parquet", "out.parquet").status == 0
    assert predict("out.parquet", "again.parquet").status == 0
    result = pq.read_table("again.parquet")
    original = pq.read_table("in.parquet")
    assert result.select(TYPED.column_names).schema.types == original.schema.types
    assert result.select(TYPED.column_names).to_pylist() == original.to_pylist()
    assert result.schema.types[-4:] == [pa.string(), pa.float64(), pa.string(), pa.string()]
    assert result.num_columns == TYPED.num_columns + 4
    assert read_result("again.parquet").predicted == LABELS


def test_typed_values_reach_the_other_formats(predict, tmp_path):
    pq.write_table(TYPED, "in.parquet")
    for name in ("out.txt", "out.csv", "out.jsonl", "out.xlsx"):
        assert predict("in.parquet", name).status == 0
        assert read_result(name).predicted == LABELS
    assert read_table("in.parquet").column("day") == ["2024-05-01", "", ""]
    record = json.loads((tmp_path / "out.jsonl").read_text("utf-8").splitlines()[0])
    assert (record["tags"], record["price"]) == (["x"], "12345678901234567890.12")
    assert openpyxl.load_workbook("out.xlsx").active["F2"].value.startswith("2024-05-01 10:00")


def test_a_frame_comes_back_with_its_index_and_is_reported(command, sample, sample_labels):
    frame = pd.DataFrame({"text": sample.texts, "gold": pd.Categorical(sample.gold)})
    frame = frame.set_index(frame.index.map("row{}".format).rename("key"))
    frame.to_parquet("in.parquet")
    assert command("train", sample.keywords, "in.parquet", "out.parquet").status == 0
    result = pd.read_parquet("out.parquet")
    pd.testing.assert_frame_equal(result[["text", "gold"]], frame)
    assert result["predicted"].tolist() == sample_labels
    assert command("report", "--gold-column", "gold", "--errors", "wrong.parquet").status == 0
    assert "predicted" in pd.read_parquet("wrong.parquet")


def test_json_values_get_types_and_a_late_change_is_named(predict, save):
    rows = [{"text": "a", "n": 1, "x": 1, "late": None}, {"text": "b", "n": None, "x": 0.5}]
    lines = [*map(json.dumps, rows), '{"text": "c", "n": 3, "x": 2, "late": 7}']
    assert predict(save("a.jsonl", "\n".join(lines)), "out.parquet").status == 0
    columns = pq.read_table("out.parquet").to_pydict()
    assert [columns[name] for name in ("n", "x", "late")] == [
        [1, None, 3],
        [1, 0.5, 2],
        [None, None, "7"],
    ]
    changed = save("b.jsonl", "\n".join(lines).replace('"n": 3', '"n": 3.5'))
    assert "'n'" in predict(changed, "out.parquet").error()


def test_a_file_without_rows(predict):
    pq.write_table(TYPED.slice(0, 0), "in.parquet")
    assert predict("in.parquet", "out.parquet").status == 0
    assert pq.read_table("out.parquet").shape == (0, TYPED.num_columns + 4)


def test_mistakes_are_named(save, refusal, tmp_path, monkeypatch):
    assert "not a Parquet file" in refusal(read_corpus, save("a.parquet", "text\na\n"))
    pq.write_table(pa.table({"text": pa.nulls(3_000_000, pa.string())}), tmp_path / "b.parquet")
    assert "2,000,000 rows" in refusal(read_corpus, tmp_path / "b.parquet")
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    assert '".[parquet]"' in refusal(read_corpus, tmp_path / "a.parquet")
