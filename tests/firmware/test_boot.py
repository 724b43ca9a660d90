"""Start-up: the self-test, the flash slots, and failing closed."""

import zlib

import pytest

from ferrule.board import flash_map
from ferrule.config import binary, keys, model
from ferrule.testbed import MS, SECOND, Board, Port, make_pair
from tests.support.boards import BoardRig, alone, board, cyclic_frame, slot, symbol

A, B = make_pair()
RAMS = [(0x2000_0000, 128 * 1024), (0x2400_0000, 512 * 1024), (0x3000_0000, 288 * 1024)]
LONGER_THAN_THE_WATCHDOG = 2 * SECOND


def flipped(data, index):
    return data[:index] + bytes([data[index] ^ 1]) + data[index + 1 :]


def with_version(stored, version):
    """Both stored formats have their version after four bytes, and end in a checksum."""
    body = stored[:4] + version.to_bytes(2) + stored[6:-4]
    return body + zlib.crc32(body).to_bytes(4)


def slot_of_newer_format():
    return with_version(slot(A)[: 52 + len(binary.compile_config(A.config))], 2)


def slot_with_newer_config(sequence=1):
    return binary.pack_slot(A.key, with_version(binary.compile_config(A.config), 2), sequence)


def slot_with_peers(count, suite):
    peers = tuple(model.as_peer(f"peer{i}", keys.generate(), [suite]) for i in range(count))
    return slot(A, peers=peers)


def assert_fails_closed(rig, message, watch_ns=100 * MS):
    (gateway,) = rig.gateways
    rig.await_line(gateway, "error: ")
    for port in Port:
        gateway.send(port, cyclic_frame(1))
    rig.run(watch_ns)
    assert message in gateway.console
    assert "ready" not in gateway.console
    assert gateway.plant_out == gateway.network_out == []
    assert gateway.boots == 1
    assert "forwarding" not in gateway.status().stacks


def test_a_configured_board_tests_itself_and_comes_up():
    with alone(A) as (rig, gateway):
        rig.await_links()
        lines = gateway.console.splitlines()
        assert lines[:2] == ["self-test ok", f"ready a {A.config.address.hex(':')}"]
        assert sorted(lines[2:]) == ["link network up 100 full", "link plant up 100 full"]

        rig.run(LONGER_THAN_THE_WATCHDOG)
        assert gateway.boots == 1
        assert not gateway.status().peers["b"].secured
        memory = b"".join(gateway.dump(*ram) for ram in RAMS)
        assert b"FRLS" not in memory
        assert b"FRLC" not in memory


@pytest.mark.full(but=["blank", "damaged", "newer-config"])
@pytest.mark.parametrize(
    ("slots", "message"),
    [
        ([], "both flash slots are blank"),
        ([flipped(slot(A), 20), slot(A)[:96]], "in flash is damaged"),
        ([slot(A)[:12] + b"\xff" * 4 + slot(A)[16:], bytes(64)], "in flash is damaged"),
        ([slot_of_newer_format()], "needs a newer firmware"),
        ([slot(A), slot_with_newer_config(sequence=2)], "from a newer release"),
        ([slot_with_peers(1, "rot13")], "a suite that this build lacks"),
        ([slot_with_peers(13, "twofish128-ctr+hmac-sha256")], "not enough memory"),
    ],
    ids=["blank", "damaged", "oversized", "newer-slot", "newer-config", "suite", "too-large"],
)
def test_without_a_usable_slot_nothing_is_forwarded(slots, message):
    with BoardRig(board(*slots)) as rig:
        assert_fails_closed(rig, message)


@pytest.mark.full(but=["second"])
@pytest.mark.parametrize(
    ("slots", "damaged_word", "warning"),
    [
        ([slot(A, 7, name="wins"), slot(A, 6)], None, None),
        ([slot(A, 255), slot(A, 256, name="wins")], None, None),
        ([b"", slot(A, name="wins")], None, None),
        ([slot(A, name="wins"), flipped(slot(A, 2), 70)], None, "second flash slot is damaged"),
        ([slot(A, 2), slot(A, name="wins")], flash_map.SLOT_ADDRESSES[0], "first flash slot"),
        ([slot(A, name="wins"), slot(A, 2)], flash_map.SLOT_ADDRESSES[1] + 96, "second flash slot"),
    ],
    ids=["first", "second", "only", "checksum", "ecc-in-header", "ecc-in-config"],
)
def test_the_valid_slot_with_the_higher_sequence_wins(slots, damaged_word, warning):
    with alone(board(*slots, damaged_word=damaged_word)) as (rig, gateway):
        rig.await_line(gateway, "ready ")
        assert "ready wins " in gateway.console
        assert warning in gateway.console if warning else "warning" not in gateway.console


def test_a_damaged_algorithm_fails_the_self_test():
    address, size = symbol("SBOX")  # a table that Twofish's key schedule reads
    with BoardRig(A) as rig:
        rig.gateways[0].load(address, bytes(size))
        assert_fails_closed(rig, "error: self-test of ", LONGER_THAN_THE_WATCHDOG)


@pytest.mark.parametrize(("kind", "chip"), [("parallel", "KSZ8851-16MLL"), ("spi", "KSZ8851SNL")])
def test_a_missing_plant_controller_is_reported_once(kind, chip):
    with BoardRig(board(slot(A), kind=Board(kind), plant_chip=False)) as rig:
        assert_fails_closed(rig, f"no {chip} answers", LONGER_THAN_THE_WATCHDOG)
        assert rig.gateways[0].console.count("error: ") == 1


def test_a_long_status_arrives_whole_and_other_input_is_ignored():
    with alone(board(slot_with_peers(12, "aes128-gcm"))) as (rig, gateway):
        rig.await_links()
        said = gateway.console
        gateway.type(bytes(range(256)).replace(b"s", b""))
        rig.run(50 * MS)
        assert gateway.console == said
        assert list(gateway.status().peers) == [f"peer{i}" for i in range(12)]
