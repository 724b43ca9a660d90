"""Frames of every length cross the pair exactly, with every suite of the default image."""

import pytest
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from ferrule import paths
from ferrule.board.elf import Firmware
from ferrule.config import suites
from ferrule.testbed import MS, Port
from tests.support.boards import (
    CONTROLLER,
    DEVICE,
    MACSEC,
    MULTICAST,
    backwards,
    bulk_frame,
    data_of,
    new_drops,
    secured_pair,
)

SUITES = [
    *["aes128-gcm", "aes256-gcm", "aes128-gmac", "aes256-gmac"],
    *["chacha20-poly1305", "twofish128-ctr+hmac-sha256"],
]

# Padding and SL; every remainder of a cipher block; ChaCha's and SHA-256's blocks; the receive
# buffers of 256 bytes, direct and tunnelled; a whole tunnel; the direct form; the longest frame.
BOUNDARIES = [
    *[14, 18, 41, 42, 43, 59],
    *range(60, 78),
    *[103, 104, 121, 122, 123, 139, 140, 141],
    *[201, 202, 203, 219, 220, 221, 224, 225],
    *[1463, 1464, 1465, 1481, 1482, 1483, 1513, 1514, 1515, 1517, 1518],
]


def frames_of(lengths):
    """Direct and tunnelled, untagged and tagged, as far as each length allows."""
    return [
        bulk_frame(size, tagged=tagged, to=to)
        for size in lengths
        for to, tagged in [(DEVICE, False), (DEVICE, True), (MULTICAST, size > 1514)]
        if (size >= 18 if tagged else size <= 1514)
    ]


def assert_carried(rig, frames):
    a, b = rig.gateways
    padded = [frame.ljust(60, b"\0") for frame in frames]
    assert rig.carry(a, b, frames) == padded
    assert rig.carry(b, a, backwards(frames[::7])) == backwards(padded[::7])


def test_these_are_the_suites_of_the_default_image():
    assert Firmware(paths.firmware_image()).suites() == SUITES


@pytest.mark.full(but=["aes128-gcm", "aes256-gmac", "chacha20-poly1305"])
@pytest.mark.parametrize("suite", SUITES)
def test_lengths_around_each_boundary(suite):
    frames = frames_of(BOUNDARIES)
    with secured_pair(suite) as rig:
        assert_carried(rig, frames)
        wire = b"".join(data_of(rig.wire))
        visible = [frame[18:34] in wire for frame in frames if len(frame) >= 60]
        assert not any(visible) if suites.find(suite).encrypts else all(visible)
        for gateway in rig.gateways:
            status = gateway.status()
            assert [peer.suite for peer in status.peers.values()] == [suite]
            for name, use in (status.stacks | {"heap": status.memory["heap"]}).items():
                assert 0 < use.used <= 0.85 * use.size, name


@pytest.mark.full
@pytest.mark.parametrize("suite", SUITES)
def test_every_length(suite):
    with secured_pair(suite) as rig:
        assert_carried(rig, frames_of(range(14, 1519)))


def test_silicon_without_npblb_works_with_silicon_that_has_it():
    with secured_pair(revisions="YV") as rig:
        assert_carried(rig, frames_of([*range(60, 78), 1482, 1518]))


def test_the_smallest_mtu_takes_three_fragments():
    with secured_pair(mtu=576) as rig:
        assert_carried(rig, frames_of([539, 540, 541, 558, 559, 1080, 1081, 1514, 1518]))
        assert max(map(len, data_of(rig.wire))) <= 14 + 4 + 576


@pytest.fixture(scope="module")
def rig():
    with secured_pair() as rig:
        yield rig


def sealed(key, number, frame):
    data = frame[12:]
    tag = MACSEC + bytes([0x2C | key.an, len(data) if len(data) < 48 else 0])
    header = frame[:12] + tag + number.to_bytes(4) + key.sci
    return header + AESGCM(key.key).encrypt(key.sci + number.to_bytes(4), data, header)


def test_a_peer_that_does_not_pad_can_send_short_frames(rig):
    """A wire pads what enters the board's plant port, but a peer need not be a board."""
    a, b = rig.gateways
    (key,) = [key for key in rig.keys if key.sci[:6] == a.network_out[0].data[6:12]]
    frames = [bulk_frame(size) for size in range(14, 61)]
    seen = len(b.plant_out)
    for index, frame in enumerate(frames):
        b.send(Port.NETWORK, sealed(key, 500 + index, frame))
    rig.run(5 * MS)
    assert data_of(b.plant_out[seen:]) == [frame.ljust(60, b"\0") for frame in frames]


def test_full_frames_with_a_service_tag_are_no_giants(rig):
    a, b = rig.gateways
    tagged = [bulk_frame(size, tagged=True) for size in (1479, 1482, 1518)]
    frames = [frame[:12] + b"\x88\xa8" + frame[14:] for frame in tagged]
    assert rig.carry(a, b, frames) == frames


def test_impossible_lengths_on_the_plant_port_are_counted(rig):
    a, b = rig.gateways
    impossible = [bulk_frame(size) for size in (1515, 1518, 1519, 1996, 2100)]
    impossible.append(bulk_frame(1519, tagged=True))
    with new_drops(a) as drops:
        assert rig.carry(a, b, [*impossible, bulk_frame(99)]) == [bulk_frame(99)]
    assert drops == {"bad_length": len(impossible)}


def test_impossible_lengths_on_the_network_port_are_counted(rig):
    a, b = rig.gateways
    sizes = (1519, 1600, 1900, 9000)  # the last overflows the MAC's FIFO of 2 KB
    with new_drops(b) as drops:
        for size in sizes:
            b.send(Port.NETWORK, (DEVICE + CONTROLLER + MACSEC).ljust(size, b"\x2c"))
        rig.run(2 * MS)
        assert rig.carry(a, b, [bulk_frame(99)]) == [bulk_frame(99)]
    assert drops == {"bad_length": 3, "port_overrun": 1}
