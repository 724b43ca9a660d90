"""`ferrule decrypt` gives back what entered the gateways, and loses nothing that it cannot open."""

from collections import Counter

import pytest

from ferrule.wire import capture
from tests.support import suite_samples, tshark
from tests.support.protocol_samples import flipped
from tests.support.replay import frames_of, replay
from tests.wireshark.command import decrypt

OURS = b"\x88\xb5"
SAMPLE = ("aes128-gcm", "xxtea+umac64")


def plant_frames(path):
    return Counter(data for data in frames_of(path) if data[12:14] != OURS)


def opened(result, out):
    done = decrypt(result.out / "wire.pcap", result.out / "keys.log", out)
    assert (done.returncode, done.stderr) == (0, "")
    return plant_frames(out)


@pytest.mark.full(but=["aes128-gcm"])
@pytest.mark.parametrize(
    "suite",
    [
        pytest.param(name, marks=() if name in SAMPLE else pytest.mark.full)
        for name in dict.fromkeys([*SAMPLE, *suite_samples.each_algorithm()[::4]])
    ],
)
def test_every_plant_frame_comes_back(replayed, tmp_path, suite):
    assert opened(replayed(suite), tmp_path / "out") == Counter(replayed(suite).frames("sent"))


@pytest.mark.full
def test_a_boards_padded_frames_open_and_dissect_as_profinet(tmp_path):
    result, out = replay(tmp_path, "--suite", "chacha20-poly1305"), tmp_path / "clear.pcap"
    assert opened(result, out) == Counter(result.frames("delivered"))
    assert len(tshark.fields(out, "frame.number", where="pn_rt")) == 372 + 8 + 11
    times = [{p.time_ns for p in capture.read(f).packets} for f in (out, tmp_path / "wire.pcap")]
    assert times[0] < times[1]


class Case:
    """A run's frames and keys, to be changed."""

    def __init__(self, result, folder):
        self.sent, self.wire = Counter(result.frames("sent")), result.frames("wire")
        self.log, self.folder = (result.out / "keys.log").read_text(), folder
        self.out = folder / "out.pcap"

    def run(self, encoding="utf-8"):
        (self.folder / "wire").write_bytes(capture.encode(enumerate(self.wire)))
        (self.folder / "log").write_text(self.log, encoding)
        return decrypt(self.folder / "wire", self.folder / "log", self.out)

    def pieces(self):
        """Where the two of the longest frame are."""
        return sorted(sorted(range(len(self.wire)), key=lambda i: -len(self.wire[i]))[:2])


@pytest.fixture
def case(replayed, tmp_path):
    return Case(replayed("aes128-gcm"), tmp_path)


def test_tags_may_be_stripped_and_frames_reordered(case):
    case.wire = [d[:12] + d[16:] if d[12:14] == b"\x81\x00" else d for d in reversed(case.wire)]
    assert case.run().stderr == "" and plant_frames(case.out) == case.sent


def test_other_keys_of_one_association_and_any_editors_log(case):
    def others(digit):
        return "".join(f"{line[:-32]}{digit * 32}\n" for line in case.log.splitlines())

    case.log = f"# line 3\n{others('0')}\n{case.log.upper()}{others('1')}".replace("\n", "\r\n")
    assert case.run("utf-16").stderr == "" and plant_frames(case.out) == case.sent


def test_an_altered_piece_stays_as_it_was_and_its_partner_stands_alone(case):
    first, _ = case.pieces()
    case.wire[first] = flipped(case.wire[first], 100)
    done = case.run()
    assert done.returncode == 0
    assert "altered or the log lacks their key: 1\n" in done.stderr
    assert "stand alone: 1\n" in done.stderr
    assert list((plant_frames(case.out) - case.sent).elements()) == [case.wire[first]]
    assert sum(data[12:16] == OURS + b"\x01\x12" for data in frames_of(case.out)) == 1


def test_one_directions_key_opens_that_direction(case):
    case.log = case.log.splitlines()[0]
    done = case.run()
    assert done.returncode == 0 and "no key for their sender" in done.stderr
    assert 100 < (plant_frames(case.out) & case.sent).total() < case.sent.total() - 100


@pytest.mark.full
def test_the_keys_of_another_run_give_no_file(case, replayed):
    case.log = (replayed("aes128-gmac").out / "keys.log").read_text()
    done = case.run()
    assert done.returncode == 1 and "from the same run" in done.stderr and not case.out.exists()


KEY = "ab" * 16


@pytest.mark.parametrize(
    ("log", "complaint"),
    [
        ("", "holds no key"),
        (f"\n{KEY}", "log:2: not a line"),
        (f"0011 0 aes128-gcm {KEY}", "an SCI has 8 bytes"),
        (f"{KEY[:16]} 4 aes128-gcm {KEY}", "an AN is 0 to 3"),
        (f"{KEY[:16]} 0 {KEY} {KEY}", "none of `ferrule suites`"),
        (f"{KEY[:16]} 0 aes256-gcm {KEY}", "has 32 bytes, and this one 16"),
    ],
)
def test_a_bad_log_is_named_without_its_key(case, log, complaint):
    case.log = log
    done = case.run()
    (line,) = done.stderr.splitlines()
    assert done.returncode == 2 and complaint in line and KEY not in line


def test_a_plant_capture_and_an_input_as_output_are_refused(replayed):
    folder = replayed("aes128-gcm").out
    wire, log = folder / "wire.pcap", folder / "keys.log"
    for source, out, complaint in (
        (folder / "sent.pcap", folder / "out", "has no secured frame"),
        (wire, wire, "would overwrite it"),
        (wire, log, "would overwrite it"),
        (wire, folder / "gone/out", "cannot write it"),
    ):
        done = decrypt(source, log, out)
        assert done.returncode == 2 and complaint in done.stderr
