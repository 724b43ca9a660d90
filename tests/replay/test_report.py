"""Verdicts and output files, against a stand-in that loses, alters and invents frames."""

import csv
import hashlib
import json
import os
import re
import stat
import time
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import pytest
from scapy.utils import rdpcap

from ferrule.testbed import MS, Side
from ferrule.verify.plant import DEVICE
from ferrule.wire.traffic import connection, realtime
from tests.support.capture_samples import frame, pcap
from tests.support.delay_target import DELAY_NS

OUT = Path("ferrule-replay")
DISTINCT = [frame(64, fill=number) for number in range(1, 5)]
IDENTICAL = [frame(64)] * 4
STRANGER = frame(64, source=8, destination=9, fill=0xEE)


def lose(data):
    return []


def flip(index):
    return lambda data: [(DELAY_NS, data[:index] + bytes([data[index] ^ 2]) + data[index + 1 :])]


@pytest.fixture
def replay(ferrule, bench):
    def call(frames, faults=None, times=None, name="in.pcap"):
        Path(name).write_bytes(pcap(frames, times))
        bench.faults = faults or {}
        result = ferrule("replay", name)
        result.report = json.loads((OUT / "report.json").read_text())
        result.rows = list(csv.DictReader((OUT / "frames.csv").read_text().splitlines()))
        result.page = (OUT / "report.html").read_text()
        return result

    return call


def test_a_clean_run_writes_every_file(replay):
    frames = [frame(30), frame(64, source=2, destination=1, start=b"\x08\x06")]
    result = replay(frames)
    assert result.status == 0
    assert result.out.endswith("Report: ferrule-replay/report.html\n")
    assert "Replaying" in result.err and "Replaying" not in result.out
    assert "Gateway b dropped: queue_full 7" in result.out
    names = "delivered.pcap frames.csv keys.log report.html report.json sent.pcap wire.pcap"
    assert " ".join(sorted(os.listdir(OUT))) == names

    sent, delivered = rdpcap(str(OUT / "sent.pcap")), rdpcap(str(OUT / "delivered.pcap"))
    assert [packet.original for packet in sent] == frames
    assert [packet.original for packet in delivered] == [frames[0] + bytes(30), frames[1]]
    assert (delivered[0].time - sent[0].time) * 10**9 == DELAY_NS
    assert [(row["side"], row["class"], row["latency_us"]) for row in result.rows] == [
        ("a", "cyclic", "50.000"),
        ("b", "arp", "50.000"),
    ]
    report = result.report
    assert (report["format"], report["basis"], report["passed"]) == (1, "simulated", True)
    assert report["footprint"]["stacks"] == {"forward": {"used": 600, "size": 2000}}
    assert report["gateways"]["b"] == {
        "stations": ["02:00:00:00:00:02"],
        "drops": {"queue_full": 7},
        "cpu_load_percent": None,
    }
    assert "CPU load" not in result.page


def test_the_key_log_is_private_even_if_an_older_one_was_not(replay):
    OUT.mkdir()
    (OUT / "keys.log").touch(0o666)
    replay(DISTINCT)
    assert stat.S_IMODE((OUT / "keys.log").stat().st_mode) == 0o600


FAULTS = {
    "lost": (DISTINCT, {2: lose}, "dldd"),
    "all lost": (DISTINCT, dict.fromkeys([1, 2, 3, 4], lose), "llll"),
    "payload altered": (DISTINCT, {2: flip(40)}, "dadd"),
    "address altered": (DISTINCT, {2: flip(3)}, "dadd"),
    "lost and altered": (DISTINCT, {1: lose, 2: flip(40)}, "ladd"),
    "altered among identical": (IDENTICAL, {2: flip(40)}, "dadd"),
    "padding is not zeros": ([frame(30)], {1: flip(59)}, "a"),
    "padded beyond 60": ([frame(30)], {1: lambda data: [(1, data + bytes(4))]}, "a"),
    "zeros cut off": ([frame(60, fill=0)], {1: lambda data: [(1, data[:30])]}, "a"),
    "doubled": (DISTINCT, {2: lambda data: [(1, data), (2, data)]}, "ddddu"),
    "doubled among identical": (IDENTICAL, {2: lambda data: [(1, data), (2, data)]}, "ddddu"),
    "forged ahead": (DISTINCT, {2: lambda data: [*flip(40)(data), (90_000, data)]}, "ddddu"),
    "swapped for a stranger": (DISTINCT, {2: lambda data: [(1, STRANGER)]}, "dlddu"),
    "out before it went in": (DISTINCT, {2: lambda data: [(-1, data)]}, "dlddu"),
}


@pytest.mark.parametrize(("frames", "faults", "expected"), FAULTS.values(), ids=FAULTS)
def test_faults_are_told_apart_and_fail_the_run(replay, frames, faults, expected):
    result = replay(frames, faults)
    assert "".join(row["result"][0] for row in result.rows) == expected
    for key in ("delivered", "altered", "lost", "unexpected"):
        assert result.report[key] == expected.count(key[0])
    assert (result.status, result.report["passed"]) == (1, False)
    assert "FAILED" in result.out and "FAILED" in result.page and "Passed" not in result.page


def test_a_frame_that_comes_back_out_of_its_own_side_is_not_delivered(replay):
    frames = [frame(), frame(source=2, destination=1)]
    result = replay(frames, {1: lose, 2: lambda data: [(1, data), (2, frames[0])]})
    assert [row["result"] for row in result.rows] == ["lost", "delivered", "unexpected"]


def test_overtaking_is_no_fault(replay):
    result = replay(DISTINCT, {1: lambda data: [(2_500_000, data)]})
    assert result.status == 0
    assert [float(row["latency_us"]) for row in result.rows] == [2500, 50, 50, 50]


def test_percentiles_are_by_nearest_rank(replay):
    faults = {n: lambda data, n=n: [(n * 1000, data)] for n in range(1, 201)}
    assert replay([frame()] * 200, faults).report["latency_us"] == {
        "p50": 100,
        "p99": 198,
        "max": 200,
    }


def test_the_worst_gap_of_a_stream_shows_a_loss(replay):
    (stream,) = replay(DISTINCT, {3: lose}).report["cyclic_streams"]
    assert (stream["frame_id"], stream["sent"], stream["delivered"]) == (0x8000, 4, 3)
    assert (stream["cycle_us"], stream["worst_gap_sent_us"]) == (1000, 1000)
    assert stream["worst_gap_delivered_us"] == 2000


def test_holding_back_is_reported_everywhere(replay, bench):
    bench.held_ns = {3: 250_000, 4: 1_500_000}
    result = replay(DISTINCT)
    assert [float(row["held_back_us"]) for row in result.rows] == [0, 0, 250, 1500]
    pacing = result.report["pacing"]
    assert (pacing["held_back"], pacing["held_back_max_us"]) == (2, 1500)
    assert "Held back against overload: 2, by up to 1.500 ms" in result.out
    for text in (result.err, result.page):
        assert "2 of its frames were held back, by up to 1.500 ms" in text


def test_each_gateway_has_its_own_cpu_load(replay, bench):
    run = bench.run
    loads = {Side.A: 0.12341, Side.B: 0.5}
    bench.run = lambda *arguments: replace(run(*arguments), cpu_load=loads)
    result = replay(DISTINCT)
    assert [result.report["gateways"][side]["cpu_load_percent"] for side in "ab"] == [12.34, 50]
    assert re.findall(r"CPU load.*<b>(.*)%", result.page) == ["12.3", "50.0"]


def test_the_page_is_self_contained_and_escapes_names(replay):
    result = replay(DISTINCT, name="<script>[bold]&\udcff.pcap")
    assert "<script>[bold]&" in result.out
    assert "<script" not in result.page and "&lt;script&gt;[bold]&amp;" in result.page
    assert result.page.count("<svg") == 3
    links = re.findall(r'(?:href=|src=|url\()"?(.)', result.page)
    assert set(links) == {"#"}


def test_the_page_stays_small_for_a_long_capture(replay):
    result = replay([frame(60 + number % 1000) for number in range(8000)])
    assert result.report["delivered"] == 8000 and len(result.page) < 500_000


def stream(cycles):
    return [realtime.cyclic(DEVICE, cycle, output=True) for cycle in range(cycles)]


def late(delay_ms):
    return lambda data: [(DELAY_NS + delay_ms * MS, data)]


@pytest.mark.parametrize(
    ("connected", "delay_ms", "problem"),
    [
        (False, 2, None),
        (False, 3, "stretched to 4.000 ms, past its watchdog of 3.000 ms (three cycles)"),
        (True, 3, None),
        (True, 6, "stretched to 7.000 ms, past its watchdog of 6.000 ms (from its Connect)"),
    ],
)
def test_a_gap_may_be_stretched_up_to_the_watchdog(replay, connected, delay_ms, problem):
    """The frames come every millisecond, but the Connect asks for three cycles of two."""
    frames = connection.connect(DEVICE) * connected + stream(10)
    result = replay(frames, {len(frames): late(delay_ms)})
    assert result.status == bool(problem) and len(result.report["problems"]) == bool(problem)
    if problem:
        assert f"stream {DEVICE.output_frame_id:04X} from" in result.out and problem in result.out
        assert problem in result.page


def test_the_report_says_what_was_replayed_when_and_how_near_the_watchdog_came(replay):
    result = replay(stream(10), {10: late(1)})
    digest = hashlib.sha256(Path("in.pcap").read_bytes()).hexdigest()
    assert result.report["capture"]["sha256"] == digest
    assert result.report["cyclic_streams"][0]["margin_us"] == 1000
    assert abs(datetime.fromisoformat(result.report["date"]).timestamp() - time.time()) < 600
    for text in (digest, result.report["date"], f"Ferrule {result.report['version']}", "margin"):
        assert text in result.page


def test_a_gap_that_the_capture_has_already_is_not_the_gateways(replay):
    times = [(0, 1000 * n + 9000 * (n > 5)) for n in range(10)]
    assert replay(stream(10), {7: late(1)}, times).status == 0


def test_a_target_that_keeps_no_time_is_judged_for_content_only(replay, bench):
    bench.keeps_time = False
    result = replay(stream(10), {10: late(50)})
    assert result.status == 0 and result.report["timing_judged"] is False
    assert "content only" in result.out and "content only" in result.page


def test_frames_that_belong_to_one_cable_are_left_out(ferrule, bench, tmp_path):
    pause = bytes.fromhex("0180c2000001 020000000001 8808").ljust(60, b"\0")
    (tmp_path / "mixed.pcap").write_bytes(pcap([pause, frame()]))
    result = ferrule("replay", "mixed.pcap")
    assert (result.status, bench.frames) == (0, [frame()])
    assert "left out 1 PAUSE or other frames" in result.err
    (tmp_path / "only.pcap").write_bytes(pcap([pause]))
    ferrule("replay", "only.pcap").refused("has only PAUSE")
