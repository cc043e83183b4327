import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest

from engine.analysis.seal.looks import Looks
from engine.base.problems import InputError
from engine.base.progress import Cancelled
from engine.io.save.atomic import check_not_source, write_text
from engine.io.save.project_file import save_project
from tests.engine.io.save.kept import worked_project

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX links, modes or limits")
SAVING = """
import sys
from engine.analysis.seal.looks import Looks
from engine.project.project import synthetic_project
from engine.io.save.project_file import save_project
from engine.data.synthetic import Synthetic

def halfway(share):
    if share >= 0.5 and sys.argv[2] == "pause":
        print("halfway", flush=True)
        sys.stdin.read()

if sys.argv[2] == "fill":
    import resource
    resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))
save_project(sys.argv[1], synthetic_project(Synthetic(rows=50_000)), Looks(), halfway)
"""


@pytest.fixture
def old(tmp_path):
    path = tmp_path / "work.foldlab"
    path.write_bytes(b"the old file")
    return path


def saving(path, mode):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen([sys.executable, "-B", "-c", SAVING, path, mode], cwd=Path(__file__).parents[4], **pipes)


def assert_untouched(old):
    assert old.read_bytes() == b"the old file"
    assert list(old.parent.iterdir()) == [old]


def test_a_kill_leaves_the_old_file_whole(old):
    with saving(old, "pause") as process:
        assert process.stdout.readline().strip() == b"halfway"
        process.kill()
    assert old.read_bytes() == b"the old file"
    assert [path.stat().st_size > 100_000 for path in old.parent.glob(".*.partial")] == [True]


@posix_only
def test_running_out_of_room_midway_leaves_the_old_file_whole(old):
    with saving(old, "fill") as process:
        last_line = process.communicate()[1].decode().splitlines()[-1]
    assert "InputError: “work.foldlab” could not be written" in last_line
    assert_untouched(old)


def test_a_full_disk_that_shows_only_when_flushed_names_the_remedy(old, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match=r"No space left on device\. Free some space"):
        save_project(old, worked_project(), Looks())
    assert_untouched(old)


def test_cancelling_leaves_the_old_file_whole(old):
    def cancel(share):
        if share > 0.5:
            raise Cancelled

    with pytest.raises(Cancelled):
        save_project(old, worked_project(), Looks(), cancel)
    assert_untouched(old)


@pytest.mark.parametrize("name", ["nowhere/a.txt", ".", "n" * 300, "work.foldlab/a.txt"], ids=lambda name: name[:20])
def test_an_impossible_path_is_refused(old, name):
    with pytest.raises(InputError, match="Choose another name"):
        write_text(old.parent / name, "new")
    assert_untouched(old)


@posix_only
def test_a_link_and_a_private_mode_survive(old):
    old.chmod(0o600)
    link = old.with_name("link")
    link.symlink_to(old)
    write_text(link, "new")
    assert (link.is_symlink(), old.read_text(), old.stat().st_mode & 0o777) == (True, "new", 0o600)


@posix_only
def test_a_source_is_known_under_any_name(old):
    old.with_name("soft").symlink_to(old)
    old.with_name("hard").hardlink_to(old)
    check_not_source(old.with_name("other"), [old])
    for name in ("work.foldlab", "soft", "hard"):
        with pytest.raises(InputError, match="never changed"):
            check_not_source(old.with_name(name), [old.with_name("gone"), old])
