"""A run that is cut short leaves the earlier result and model whole."""

import signal

import pytest

pytest.importorskip("resource", reason="signals and file size limits need POSIX")

# Each is done in the command's own process before it starts.
SIGNAL_BEFORE_A_RENAME = """
import signal
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.addaudithook(lambda event, _: event == "os.rename" and signal.raise_signal({}))
"""
ROOM_FOR_BYTES = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({0}, {0}))"


@pytest.fixture(params=["train", "predict"])
def run_with(request, python, save, sample, sample_model):
    earlier = [save("out.csv", "earlier"), save("model.pkl", "earlier")]
    arguments = {
        "train": [sample.keywords, sample.corpus, *earlier],
        "predict": [sample_model, "--input", sample.corpus, "--output", earlier[0]],
    }[request.param]

    def run_with(trouble):
        script = f"import sys\nfrom keyboost.cli import run\n{trouble}\nsys.exit(run())"
        outcome = python("-B", "-c", script, request.param, *arguments, "--quiet", "--force")
        assert [path.read_bytes() for path in earlier] == [b"earlier"] * 2
        return outcome

    return run_with


def test_ctrl_c_is_one_line_and_leaves_no_draft(run_with, tmp_path):
    outcome = run_with(SIGNAL_BEFORE_A_RENAME.format(int(signal.SIGINT)))
    assert outcome == (130, "", "keyboost: interrupted\n")
    assert len(list(tmp_path.iterdir())) == 2


def test_a_kill_loses_nothing(run_with):
    assert run_with(SIGNAL_BEFORE_A_RENAME.format(int(signal.SIGKILL))).status == -signal.SIGKILL


def test_a_full_disk_is_one_line_and_leaves_no_draft(run_with, tmp_path):
    assert "free space" in run_with(ROOM_FOR_BYTES.format(1_000)).error()
    assert len(list(tmp_path.iterdir())) == 2
