import re

import pandas as pd
from dask.distributed import Client, LocalCluster


def test_the_dask_lines_give_the_labels_of_one_machine(repository, sample, tmp_path, monkeypatch):
    page = (repository / "docs/scale.md").read_text("utf-8")
    [lines] = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "keywords.txt").write_bytes(sample.keywords.read_bytes())
    (tmp_path / "posts").mkdir()
    posts = pd.DataFrame({"text": [*sample.texts, None]}).reset_index(names="id")
    for part in range(3):
        posts[part::3].to_parquet(f"posts/{part}.parquet", index=False)

    names = {"__name__": "__main__"}
    cluster = LocalCluster(
        n_workers=1,
        threads_per_worker=2,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},  # Its status page has no off switch.
        local_directory=str(tmp_path),
    )
    with cluster, Client(cluster):
        exec(lines, names)

    labelled = pd.read_parquet("labelled").sort_values("id")
    assert labelled["label"].tolist() == names["classifier"].label(posts["text"]).predicted
    assert set(labelled["label"]) == {*sample.gold, ""}
