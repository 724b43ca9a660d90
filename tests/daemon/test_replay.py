"""`ferrule replay` through two daemons of its own, and through gateways that already run."""

import csv
import json
import os
import signal
import subprocess

import pytest
from scapy.contrib.macsec import MACsecSA
from scapy.layers.l2 import Ether

from ferrule.wire import capture
from tests.support.capture_samples import REAL
from tests.support.command import COMMAND, ferrule
from tests.support.daemons import (
    PATIENCE,
    alive,
    become_ordinary_user,
    children,
    cyclic,
    frame,
    grandchildren,
    until,
)
from tests.support.replay import frames_of

FILES = {"sent.pcap", "delivered.pcap", "wire.pcap", "keys.log"}
FILES |= {"frames.csv", "report.json", "report.html"}


def write_capture(path, frames, gap_ns):
    path.write_bytes(capture.encode((n * gap_ns, data) for n, data in enumerate(frames, 1)))
    return path


def passed(result, out):
    assert result.returncode == 0, result.stdout + result.stderr
    assert {path.name for path in out.iterdir()} == FILES
    assert sorted(frames_of(out / "sent.pcap")) == sorted(frames_of(out / "delivered.pcap"))
    report = json.loads((out / "report.json").read_text())
    assert report["basis"] == "measured" and report["sent"] == report["delivered"] > 0
    with (out / "frames.csv").open() as table:
        latencies = [float(row["latency_us"]) for row in csv.DictReader(table)]
    assert len(latencies) == report["sent"] and min(latencies) > 0
    return report


@pytest.mark.parametrize("name", REAL)
@pytest.mark.full
def test_real_captures(captures, tmp_path, name):
    result = ferrule("replay", captures / name, "--target", "linux", "--out", tmp_path)
    report = passed(result, tmp_path)
    assert report["sent"] == REAL[name]
    assert sorted(frames_of(tmp_path / "delivered.pcap")) == sorted(frames_of(captures / name))


def test_an_ordinary_user_gets_a_report_and_keys_that_open_the_wire(tmp_path):
    result = ferrule(
        "replay", "--target", "linux", "--out", tmp_path, preexec_fn=become_ordinary_user
    )
    report = passed(result, tmp_path)
    assert (report["target"], report["suite"]) == ("linux", "aes128-gcm")
    assert report["footprint"]["flash"] > 0 and report["footprint"]["ram"] > 0
    page = (tmp_path / "report.html").read_text()
    assert "Cyclic delay, measured" in page and "emulated" not in page + result.stdout

    lines = [line.split() for line in (tmp_path / "keys.log").read_text().splitlines()]
    keys = {(bytes.fromhex(sci), int(an)): bytes.fromhex(key) for sci, an, _, key in lines}
    assert len(keys) == len(lines) == 2
    sent = frames_of(tmp_path / "sent.pcap")
    cyclic_size = 64 + 54
    whole = [data for data in frames_of(tmp_path / "wire.pcap") if len(data) == cyclic_size]
    assert len(whole) > 100
    for data in whole:
        assert data[16:18] == b"\x88\xe5"
        bare = data[:12] + data[16:]
        sci, an = bare[20:28], bare[14] & 3
        association = MACsecSA(sci, an, int.from_bytes(bare[16:20]), keys[sci, an], 16, 1, 1)
        assert bytes(association.decap(association.decrypt(Ether(bare))))[18:] in sent


@pytest.mark.full
def test_a_burst_of_full_frames_with_another_suite(tmp_path):
    frames = [frame("ab"[n % 2], n, 1518, tags=bytes.fromhex("88a80001")) for n in range(1500)]
    source = write_capture(tmp_path / "burst.pcap", frames, 0)
    arguments = "--target", "linux", "--suite", "chacha20-poly1305", "--out", tmp_path / "out"
    result = ferrule("replay", source, *arguments, preexec_fn=become_ordinary_user)
    passed(result, tmp_path / "out")
    assert "chacha20-poly1305" in (tmp_path / "out/keys.log").read_text()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_replay_leaves_no_process(tmp_path, number):
    source = write_capture(
        tmp_path / "long.pcap", [cyclic("a", n) for n in range(2000)], 30_000_000
    )
    command = [COMMAND, "replay", source, "--target", "linux", "--out", tmp_path / "out"]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, start_new_session=True
    ) as run:
        assert any(line.startswith("Replaying") for line in run.stderr)
        daemons = children(run.pid) + grandchildren(run.pid)
        (os.killpg if number == signal.SIGINT else os.kill)(run.pid, number)
        assert run.wait(PATIENCE) != 0
        assert "Traceback" not in run.stderr.read()
    assert len(daemons) == 4
    until(lambda: not any(map(alive, daemons)))
    assert number == signal.SIGKILL or not (tmp_path / "out").exists()


@pytest.fixture
def between(line):
    """Replays from a namespace that has a cable to each plant port."""
    home = line.bring_cells_together("far")
    return lambda *arguments: ferrule("replay", *arguments, preexec_fn=home.enter)


@pytest.mark.full
def test_between_gateways_that_already_run(line, between, tmp_path):
    line.start()
    out = tmp_path / "out"
    report = passed(between("--between", "eth", "far", "--out", out), out)
    assert (report["target"], report["suite"], report["footprint"]["ram"]) == (
        "installed",
        None,
        None,
    )
    assert sum(box.status()["peers"][0]["sent"] for box in line.boxes.values()) == report["sent"]


@pytest.mark.full
def test_between_tells_what_the_gateways_dropped(line, between, tmp_path):
    line.a.edit(end='[[rule]]\nname = "no-arp"\naction = "drop"\nclass = "arp"')
    line.start()
    frames = [frame("a", n, head=b"\x08\x06" if n % 2 else b"\x88\xb6") for n in range(100)]
    source = write_capture(tmp_path / "half.pcap", frames, 100_000)
    result = between(source, "--between", "eth", "far", "--out", tmp_path / "out")
    assert result.returncode == 1 and "FAILED: 50 lost, 0 altered, 0 unexpected" in result.stdout


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["eth", "eth9"], "there is no interface eth9"),
        (["eth", "eth"], "two different interfaces"),
        (["eth", "far", "--suite", "aes256-gcm"], "leave out --target and --suite"),
    ],
)
def test_between_refuses(between, tmp_path, arguments, words):
    source = write_capture(tmp_path / "one.pcap", [frame("a")], 0)
    result = between(source, "--out", tmp_path / "out", "--between", *arguments)
    assert result.returncode == 2 and words in result.stderr
    assert not (tmp_path / "out").exists()
