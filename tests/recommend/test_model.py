"""The recommender's figures against a replay, whole suites, and today's source."""

import json
from dataclasses import asdict

import pytest

from ferrule.bench import build
from ferrule.bench import run as benchmark
from ferrule.bench.report import manual
from ferrule.bench.results import LENGTHS
from ferrule.board.capacity import Capacity
from ferrule.config import suites
from ferrule.paths import firmware_image, root
from ferrule.recommend import calibrate, costs, refresh, shipped
from tests.support import lines
from tests.support.boards import backwards, cyclic_frame
from tests.support.command import COMMAND, run
from tests.support.replay import replay

STALE = "run `python -m ferrule.recommend.refresh`"


def write_line(path, size, cycle_us):
    """A controller and a device for 0.2 s, half a cycle apart."""
    frames = [cyclic_frame(number, size) for number in range(200_000 // cycle_us)]
    both_ways = [data for frame in frames for data in (frame, *backwards([frame]))]
    lines.write(path, ((half * cycle_us // 2, data) for half, data in enumerate(both_ways)))


@pytest.mark.parametrize(
    ("suite", "size", "cycle_us", "board"),
    [
        ("aes128-gcm", 64, 1000, "parallel"),
        pytest.param("chacha20-poly1305", 300, 2000, "spi", marks=pytest.mark.full),
        pytest.param("twofish128-ctr+hmac-sha256", 120, 1000, "parallel", marks=pytest.mark.full),
        pytest.param("lea256-cbc+umac128", 700, 2000, "spi", marks=pytest.mark.full),
        pytest.param("ascon-aead128", 1400, 4000, "parallel", marks=pytest.mark.full),
    ],
)
def test_predicted_load_and_delay_are_within_15_percent_of_a_replay(
    tmp_path, suite, size, cycle_us, board
):
    capture = tmp_path / "line.pcap"
    write_line(capture, size, cycle_us)
    words = capture, "--suite", suite, "--board", board
    answer = json.loads(run(COMMAND, "recommend", *words, "--json").stdout)
    (predicted,) = answer["suites"]
    report = replay(tmp_path / "out", *words).report
    load = max(gateway["cpu_load_percent"] for gateway in report["gateways"].values())
    delay = report["latency_us"]["p50"]
    print(f"{suite}: load {predicted['load_percent']} and {load}%,", end=" ")
    print(f"delay {predicted['delay_us']} and {delay} us")
    assert predicted["load_percent"] == pytest.approx(load, rel=0.15)
    assert predicted["delay_us"] == pytest.approx(delay, rel=0.15)


@pytest.mark.parametrize("cpu", ["m3", "m4", "m7"])
def test_a_suite_costs_what_its_parts_do(cpu):
    target = shipped.run().find(cpu, "O2")
    composed = [s for s in suites.catalogue() if s.mac and s.encrypts and target.find(s.name)]
    assert len(composed) == 4
    for suite in composed:
        parts, whole = costs.from_parts(suite, target), costs.measured_whole(suite, target)
        assert parts.flash == pytest.approx(whole.flash, rel=0.05)
        assert parts.context == whole.context
        for size in LENGTHS[1:]:
            clear = max(n for n in range(size + 1) if suite.padded(n) == size)
            seal = target.find(suite.name).find("encrypt", size)
            expected = seal.cycles or seal.instructions
            assert parts.cycles("encrypt", clear) == pytest.approx(expected, rel=0.05)


def test_the_shipped_run_is_whole_and_is_the_one_in_the_manual():
    assert refresh.missing_cases(shipped.run()) == [], STALE
    page = (root() / "docs/benchmarks.md").read_text()
    assert manual.with_tables(page, shipped.run()) == page, STALE


def test_the_shipped_room_for_peers_is_exactly_that_of_this_firmware():
    now, then = Capacity(firmware_image()).costs, shipped.firmware()
    assert (then.room_for_peers, then.bytes_per_peer) == (now.arena - now.fixed, now.per_peer), (
        STALE
    )


@pytest.mark.full
def test_the_shipped_firmware_costs_are_those_of_this_source():
    now, then = asdict(calibrate.measure(shipped.run())), asdict(shipped.firmware())
    for name in ("outbound", "inbound"):
        ways = then.pop(name).items()
        assert now.pop(name) == {b: pytest.approx(way, rel=0.05, abs=0.05) for b, way in ways}, (
            STALE
        )
    assert now.pop("default_suites") == then.pop("default_suites"), STALE
    assert now == pytest.approx(then, rel=0.05), STALE


@pytest.mark.parametrize(
    "options",
    [
        benchmark.Options(cpus=["m7"], opts=["O2"], only=["aes128-gcm", "chacha20-poly1305"]),
        pytest.param(benchmark.Options(), marks=pytest.mark.full),
    ],
    ids=["sample", "all"],
)
def test_the_shipped_run_is_that_of_this_source(options):
    if build.toolchain() != shipped.run().toolchain:
        pytest.skip("the shipped run was made with another compiler")
    for target in benchmark.emulate(options).targets:
        for case in target.cases:
            then = shipped.run().find(target.cpu, target.opt)
            then = then.find(case.algorithm, case.implementation)
            counts = [[m.instructions for m in each.measurements] for each in (case, then)]
            assert counts[0] == pytest.approx(counts[1], rel=0.02), f"{case.algorithm}: {STALE}"
            assert case.flash == pytest.approx(then.flash, rel=0.02), f"{case.algorithm}: {STALE}"
