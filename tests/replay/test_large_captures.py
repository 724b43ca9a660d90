"""A capture of ten times the usual size costs no more for each frame, and there is a largest one.

Work is counted in function calls, which a busy machine does not change.
"""

import cProfile
import gzip
import pstats
import tracemalloc
from pathlib import Path

import pytest

from ferrule.replay import run
from tests.support.capture_samples import frame, pcap

USUAL = 1000


def write(count):
    frames = [frame(64)[:-4] + number.to_bytes(4) for number in range(count)]
    Path("in.pcap").write_bytes(pcap(frames))


def alter(data):
    return [(50_000, data[:30] + b"\xff" + data[31:])]


def cost_per_frame(ferrule, bench, count, fault):
    write(count)
    bench.faults = dict.fromkeys(range(1, count + 1, 2), fault) if fault else {}
    with cProfile.Profile() as profile:
        assert ferrule("replay", "in.pcap").status == bool(fault)
    return pstats.Stats(profile).total_calls / count


@pytest.fixture(autouse=True)
def without_the_page(monkeypatch):
    """Its plots cost the same for any capture, and would hide how the rest grows."""
    monkeypatch.setattr("ferrule.replay.html.render", lambda *_: "")


@pytest.mark.parametrize("fault", [None, lambda _: [], alter], ids=["clean", "lost", "altered"])
def test_work_per_frame_does_not_grow(ferrule, bench, fault):
    usual, tenfold = (cost_per_frame(ferrule, bench, n * USUAL, fault) for n in (1, 10))
    assert tenfold <= 1.1 * usual


@pytest.mark.full
def test_memory_per_frame_does_not_grow(ferrule, bench):
    peaks = []
    for count in (USUAL, USUAL, 10 * USUAL):  # the first one imports
        write(count)
        tracemalloc.start()
        try:
            assert ferrule("replay", "in.pcap").status == 0
            peaks.append(tracemalloc.get_traced_memory()[1] / count)
        finally:
            tracemalloc.stop()
    assert peaks[2] <= 1.1 * peaks[1] and peaks[2] < 2000


@pytest.mark.parametrize(
    ("limit", "value", "words"),
    [("FRAMES_MAX", 99, "more than 99 frames"), ("BYTES_MAX", 6399, "MB of frames")],
)
def test_a_capture_past_a_limit_is_refused_there(ferrule, bench, monkeypatch, limit, value, words):
    monkeypatch.setattr(run, limit, value)
    write(99)
    assert ferrule("replay", "in.pcap").status == 0
    write(100)
    # Reading any further would find it damaged.
    Path("in.pcap").write_bytes(gzip.compress(Path("in.pcap").read_bytes() + b"\xff" * 16))
    ferrule("replay", "in.pcap", "--out", "second").refused(words, "editcap")
    assert not Path("second").exists()
