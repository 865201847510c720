"""What every command and every `save` does to the disk."""

import json
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from shadefit import aniso
from shadefit.cli import main
from shadefit.io.files import write_file, write_files
from shadefit.io.image_writers import encode_png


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
    resource = pytest.importorskip("resource")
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


def picture(name, seed=0):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(
        encode_png(np.random.default_rng(seed).integers(90, 160, (16, 16, 4), "u1"))
    )
    return name


MESH = "v 0 0 0\nv 9 0 0\nv 0 9 0\nv 0 0 9\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"


@pytest.mark.parametrize(
    ("words", "other", "output"),
    [
        ("aniso --roughness a.png:g", "--no-compress", "out/a_matrix.dds"),
        ("detail --target a.png --detail a.png", "--tiling 2", "out/a_synthesised.dds"),
        ("curvature a.obj --units mm -o out/a.glb", "--units cm", "out/a.glb"),
        ("curvature a.obj --units mm -o out/a.ply", "--units cm", "out/a.ply"),
    ],
)
def test_a_command_replaces_only_what_it_wrote_and_nobody_changed(words, other, output, capsys):
    picture("a.png")
    Path("a.obj").write_text(MESH)
    write_file(output, b"mine")
    assert main(words.split()) == 2 and "not from an earlier run" in capsys.readouterr().err
    assert [path.read_bytes() for path in Path("out").iterdir()] == [b"mine"]
    Path(output).unlink()
    assert main(words.split()) == 0
    first = Path(output).read_bytes()
    assert main(f"{words} {other}".split()) == 0 and Path(output).read_bytes() != first
    Path(output).write_bytes(first + b"mine")
    assert main(words.split()) == 2 and "was changed after" in capsys.readouterr().err
    assert Path(output).read_bytes() == first + b"mine"


@pytest.mark.parametrize("words", ["aniso --roughness {}:g", "detail --detail a.png --target {}"])
def test_two_inputs_of_one_name_do_not_replace_each_other(words, capsys):
    picture("a.png")
    first, second = (words.format(picture(f"{i}/wall.png", i)).split() for i in range(2))
    assert (main(first), main(second)) == (0, 2)
    assert "another --name" in capsys.readouterr().err
    assert main([*second, "--name", "wall"]) == 0


def test_a_targets_alpha_is_compiled_beside_its_colour():
    words = ["detail", "--detail", picture("tile.png") + ":r", "--target", picture("wall.png")]
    assert main(words) == 0
    before = {path: path.read_bytes() for path in Path("out").iterdir()}
    assert main([*words[:-1], "wall.png:a", "--kind", "gloss"]) == 0
    assert Path("out/wall_a_synthesised.dds").exists()
    assert before == {path: path.read_bytes() for path in before}


def test_runs_at_one_time_all_reach_the_report(monkeypatch):
    """Each has read the folder, and compiled, before any of them writes."""
    barrier, compile_material = threading.Barrier(4), aniso.compile_material

    def in_step(material):
        compiled = compile_material(material)
        barrier.wait(60)
        return compiled

    monkeypatch.setattr(aniso, "compile_material", in_step)
    with ThreadPoolExecutor(4) as pool:
        assert not any(pool.map(main, (["aniso", "--alpha", "0.3", "--name", n] for n in "abcd")))
    reports = json.loads(Path("out/report.json").read_text())["materials"]
    assert sorted(report["name"] for report in reports) == list("abcd")


def test_the_next_run_clears_up_after_a_killed_one_and_says_so(capsys):
    killed = "import os, pathlib, shadefit.cli\npathlib.Path.replace = lambda *_: os._exit(9)\n"
    words = ["aniso", "--alpha", "0.3"]
    subprocess.run([sys.executable, "-c", f"{killed}shadefit.cli.main({words})"], check=False)
    assert len(list(Path("out").glob(".*"))) == 3
    assert main(words) == 0 and not list(Path("out").glob(".*"))
    assert capsys.readouterr().out.count("which a killed run left") == 3
