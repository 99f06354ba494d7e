"""Nothing is lost: paths are checked first, and a write is all or nothing."""

import errno
import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from keyboost.base.errors import KeyboostError
from keyboost.files import atomic_write, check_paths

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs links, modes and devices")


def write(path, content=b"new"):
    with atomic_write(path) as file:
        file.write(content)


def run_python(code, *arguments, **options):
    imports = "import os, sys; from keyboost.files import atomic_write\n"
    return subprocess.run([sys.executable, "-c", imports + code, *arguments], **options)


def test_missing_folders_are_created_by_the_write(save, tmp_path):
    out = tmp_path / "a" / "b" / "out.txt"
    check_paths([save("in.txt", "a"), None, "-"], [out, None, "-"])
    assert not out.parent.exists()
    write(out)
    assert list(out.parent.iterdir()) == [out]


@pytest.mark.parametrize(
    ("failure", "raised"),
    [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(errno.ENOSPC, "full"), KeyboostError)],
)
def test_a_failure_leaves_the_earlier_file_and_nothing_else(save, tmp_path, failure, raised):
    out = save("out.txt", "old")
    with pytest.raises(raised), atomic_write(out) as file:
        file.write(b"new")
        raise failure
    assert out.read_text() == "old"
    assert list(tmp_path.iterdir()) == [out]


def test_a_kill_leaves_the_earlier_file(save):
    out = save("out.txt", "old")
    code = "with atomic_write(sys.argv[1]) as f: f.write(b'new'); f.flush(); os._exit(9)"
    assert run_python(code, out).returncode == 9
    assert out.read_text() == "old"


@posix_only
@pytest.mark.parametrize("name", ["out.txt", "out.csv.gz", "out.xlsx"])
def test_running_out_of_space_is_one_message(save, name):
    out = save(name, "old")
    code = """
import resource
from keyboost.base.errors import KeyboostError
from keyboost.files import write_table
resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
try:
    write_table(sys.argv[1], ["text"], ([os.urandom(50).hex()] for _ in range(1000)))
except KeyboostError as error:
    sys.exit(str(error))
"""
    (message,) = run_python(code, out, capture_output=True, text=True).stderr.splitlines()
    assert "free space" in message
    assert out.read_text() == "old"


@posix_only
def test_links_and_permissions_stay(save, tmp_path):
    real, link = save("real.txt", "old"), tmp_path / "link.txt"
    write(tmp_path / "fresh.txt")
    assert (tmp_path / "fresh.txt").stat().st_mode == real.stat().st_mode
    real.chmod(0o640)
    link.symlink_to(real)
    write(link)
    assert link.is_symlink()
    assert (real.read_text(), stat.S_IMODE(real.stat().st_mode)) == ("new", 0o640)


@posix_only
def test_devices_are_written_to_not_replaced(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    write(pipe)
    assert os.read(reader, 10) == b"new"
    os.close(reader)
    check_paths([], [os.devnull, os.devnull])


@posix_only
@pytest.mark.parametrize("name", ["-", "/dev/stdout"])
def test_standard_output_may_append(save, name):
    log = save("log.txt", "old ")
    with log.open("ab") as file:
        run_python("with atomic_write(sys.argv[1]) as f: f.write(b'new')", name, stdout=file)
    assert log.read_text() == "old new"


@posix_only
@pytest.mark.parametrize(
    ("inputs", "outputs", "cause"),
    [
        (["missing.txt"], [], "does not exist"),
        (["in.txt"], ["docs/../in.txt"], "would change the input"),
        (["in.txt"], ["symbolic.txt"], "would change the input"),
        (["symbolic.txt"], ["in.txt"], "would change the input"),
        (["in.txt"], ["hard.txt"], "would change the input"),
        (["docs"], ["docs/new/out.txt"], "would change the input"),
        (["docs"], ["to_docs/out.txt"], "would change the input"),
        (["docs"], ["hard_member.csv"], "would change the input"),
        ([], ["out", "./out"], "each other"),
        ([], ["docs/out", "to_docs/out"], "each other"),
        ([], ["in.txt", "hard.txt"], "each other"),
        ([], ["out", "out/model.pkl"], "each other"),
        ([], ["docs"], "is a folder"),
        ([], ["new/"], "is a folder"),
        ([], ["in.txt/out.txt"], "not a folder"),
        ([], [""], "empty"),
    ],
)
def test_refused_paths(save, tmp_path, monkeypatch, refusal, inputs, outputs, cause):
    monkeypatch.chdir(tmp_path)
    os.link(save("in.txt", "a"), "hard.txt")
    os.link(save("docs/a.txt", "a"), "hard_member.csv")
    Path("symbolic.txt").symlink_to("in.txt")
    Path("to_docs").symlink_to("docs")
    assert cause in refusal(check_paths, inputs, outputs)


def test_a_table_may_go_into_the_input_folder(save, tmp_path):
    save("a.txt", "a")
    check_paths([tmp_path], [tmp_path / "out.csv"])


def test_read_only_folder(tmp_path, monkeypatch, refusal):
    monkeypatch.setattr(os, "access", lambda *_: False)  # A mode would not stop root.
    assert "read-only" in refusal(check_paths, [], [tmp_path / "new" / "out.txt"])
