"""Every command that writes is hit by a signal at each file operation and each datagram."""

import itertools
import os
import re
import shutil
import signal
import threading
import time
from pathlib import Path

import pytest

from ferrule import files, lock
from ferrule.site import agreement, membership
from tests.site import commands
from tests.site.plant import HUB, Plant

SIGNALS = [signal.SIGINT, signal.SIGKILL]
EDITS = [
    ["add", "c3"],
    ["remove", "c1"],
    ["replace", "plc"],
    ["psk", "plc", "c1"],
    ["admin", "noc", "--read-only"],
    ["admin", "recovery", "--remove"],
]


def strides(quick):
    return [pytest.param(quick, id="sample"), pytest.param(1, id="all", marks=pytest.mark.full)]


def secrets(folder):
    paths = [path for pattern in ("*.key*", "*.psk") for path in folder.rglob(pattern)]
    return {path.read_bytes() for path in paths}


def shape(folder):
    """The files, apart from the value of any key."""
    return {
        path.relative_to(folder): path.suffix == ".toml"
        and re.sub('"B.{87}"', "", path.read_text())
        for path in folder.rglob("*")
    }


def assert_whole(folder):
    assert agreement.problems(agreement.read_all(folder)) == []
    assert not list(folder.glob(".*"))


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model") / "site"
    commands.run("init", folder, "plc", "c1", "c2")
    commands.run("psk", folder, "plc", "c1")
    return folder


@pytest.mark.parametrize("stride", strides(7))
@pytest.mark.parametrize("words", EDITS, ids=" ".join)
def test_an_edit_happens_whole_or_not_at_all(model, tmp_path, words, stride):
    def attempt(name, hit):
        folder = shutil.copytree(model, tmp_path / name)
        return folder, commands.run(words[0], folder, *words[1:], hit=hit, status=None)

    done, _ = attempt("done", None)
    ends = []
    for number in (*SIGNALS, signal.SIGHUP)[: 2 + (stride == 1)]:
        for step in itertools.count(0, stride):
            folder, outcome = attempt(f"{number}-{step}", (step, number))
            if not outcome.was_hit:
                break
            was_left = list(folder.glob(".ferrule-draft")) or list(folder.glob(".*/journal.json"))
            said = commands.run("check", folder, "--target", "linux").said
            assert ("was interrupted" in said) == bool(was_left)
            assert_whole(folder)
            assert secrets(model) <= secrets(folder)
            ends.append([shape(model), shape(done)].index(shape(folder)))
    assert set(ends) == {0, 1}


@pytest.mark.parametrize("stride", strides(7))
@pytest.mark.parametrize("number", SIGNALS)
def test_init_writes_all_or_nothing(tmp_path, number, stride):
    for step in itertools.count(0, stride):
        words = "init", tmp_path / str(step), "plc", "c1"
        if not commands.run(*words, hit=(step, number), status=None).was_hit:
            break
        again = commands.run(*words, status=None)
        assert again.status == 0 or "exists" in again.said
        assert_whole(words[1])
    assert step > 20


def test_a_file_that_is_edited_before_the_change_is_finished_is_kept(model, tmp_path):
    for step in itertools.count():
        folder = shutil.copytree(model, tmp_path / str(step))
        commands.run("remove", folder, "c1", hit=(step, signal.SIGKILL), status=None)
        if (folder / ".ferrule-change").exists():
            break
    (folder / "plc.toml").write_text(edited := f"# mine\n{(folder / 'plc.toml').read_text()}")
    assert "was changed meanwhile" in commands.run("check", folder, "--target", "linux").said
    assert (folder / "retired/c1-1/plc.toml").read_text() == edited
    assert_whole(folder)


def test_all_is_on_disk_before_the_commit_and_old_keys_before_new_ones(
    model, tmp_path, monkeypatch
):
    """What a power cut needs."""
    folder, steps = shutil.copytree(model, tmp_path / "site"), []
    flush, rename = files.flush, os.rename
    monkeypatch.setattr(files, "flush", lambda path: (steps.append(path), flush(path)))
    for name in ("rename", "replace"):
        monkeypatch.setattr(os, name, lambda a, b: (steps.append(("to", Path(b))), rename(a, b)))
    membership.replace(folder, "c1")
    draft, commit = folder / ".ferrule-draft", steps.index(("to", folder / ".ferrule-change"))
    names = "c1.key", "c1+plc.psk", "c1.toml", "plc.toml", "journal.json"
    assert set(steps[: commit - 1]) == {draft / name for name in names}
    assert (steps[commit - 1], steps[commit + 1], steps[-1]) == (draft, folder, folder)
    aside = steps.index(("to", folder / "retired/c1-1/c1.key"))
    assert folder / "retired/c1-1" in steps[aside : steps.index(("to", folder / "c1.key"))]


def test_commands_at_once_take_turns(model, tmp_path):
    folder = shutil.copytree(model, tmp_path / "site")
    waits = [commands.start("add", folder, f"d{number}") for number in range(6)]
    waits.insert(3, commands.start("remove", folder, "c2"))
    assert [wait().status for wait in waits] == [0] * 7
    peers = agreement.read_all(folder)[folder / "plc.toml"].config.peers
    assert sorted(peer.name for peer in peers) == ["c1", *(f"d{number}" for number in range(6))]


def test_a_writer_waits_for_the_lock(model, tmp_path):
    folder = shutil.copytree(model, tmp_path / "site")
    worker = threading.Thread(target=membership.remove, args=(folder, "c2"))
    with lock.attempt(folder) as taken:
        assert taken
        worker.start()
        time.sleep(0.3)
        assert (folder / "c2.toml").exists()
    worker.join()
    assert not (folder / "c2.toml").exists()


@pytest.fixture(scope="module")
def plant(tmp_path_factory):
    with Plant(tmp_path_factory.mktemp("plant"), ["c1"]) as made:
        yield made


def new_terms(plant):
    commands.run("psk", plant.folder, HUB, "c1")
    return "apply", plant.folder, "--yes"


LIVE = {
    "apply": (new_terms, 23),
    "rotate admin": (lambda plant: ("rotate", plant.folder, "admin"), 67),
    "rotate c1": (lambda plant: ("rotate", plant.folder, "c1"), 113),
}


@pytest.mark.full(but=["rotate c1-False"])
@pytest.mark.parametrize("exhaustive", [False, pytest.param(True, marks=pytest.mark.full)])
@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=pytest.mark.full if name == "apply" else ()) for name in LIVE]
)
def test_a_command_on_a_running_line_is_finished_by_the_next(plant, name, exhaustive):
    begin, stride = LIVE[name]
    hits = 0
    for turn, number in enumerate(SIGNALS, 1):
        for step in (
            itertools.count() if exhaustive else itertools.count(turn * stride // 2, stride)
        ):
            words, before = begin(plant), secrets(plant.folder)
            with plant.losing_nothing(["c1"]):
                if not plant.ferrule(*words, hit=(step, number), status=None).was_hit:
                    break
                hits += 1
                plant.ferrule(*words)
                plant.assert_in_step(HUB, "c1")
            assert_whole(plant.folder)
            assert before <= secrets(plant.folder)
    print(f"{name}: interrupted {hits} times")
    assert hits >= 2
