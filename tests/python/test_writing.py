"""What every command and every `save` does to the disk."""

import os
import resource
import subprocess
import sys
from pathlib import Path

import pytest

from shadefit.cli import main
from shadefit.io.files import write_file, write_files


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_failure_leaves_no_new_folder(monkeypatch):
    def full_disk(path, content):
        path.touch()
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", full_disk)
    with pytest.raises(OSError, match=r"cannot write a.b.c: No space"):
        write_file("a/b/c", b"1")
    assert not list(Path().iterdir())


def test_a_locked_file_stops_the_whole_write(monkeypatch):
    write_files({Path("free"): b"old", Path("locked"): b"old"})
    # Permissions do not bind root, whom the tests may run as.
    monkeypatch.setattr(os, "access", lambda path, mode: path.name != "locked")
    with pytest.raises(OSError, match="locked: it is read-only"):
        write_files({Path("free"): b"new", Path("locked"): b"new"})
    assert Path("free").read_bytes() == b"old"


def test_a_link_is_written_through():
    write_file("real", b"old")
    Path("link").symlink_to("real")
    write_file("link", b"new")
    assert Path("link").is_symlink() and Path("real").read_bytes() == b"new"


def test_a_tilde_is_the_home_folder(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    write_file("~/a", b"1")
    assert Path("home/a").read_bytes() == b"1"


def test_a_bake_that_runs_out_of_room_leaves_the_last_one_whole():
    """The system itself fails the write, part way through a file."""
    Path("old.toml").write_text("[wet]\n")
    Path("new.toml").write_text("[wet]\nn_liquid = 1.4\n")
    assert main(["bake", "old.toml", "-o", "out"]) == 0
    before = {path: path.read_bytes() for path in Path("out").rglob("*") if path.is_file()}
    done = subprocess.run(
        [sys.executable, "-m", "shadefit", "bake", "new.toml", "-o", "out"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, 30_000)),
        capture_output=True, text=True, check=False,
    )  # fmt: skip
    assert done.returncode != 0 and "cannot write" in done.stderr and "Traceback" not in done.stderr
    assert {path: path.read_bytes() for path in Path("out").rglob("*") if path.is_file()} == before
