"""Two gateways that start in any order agree on keys once. tests/gateway tries more offsets."""

import pytest

from ferrule.board import flash_map
from ferrule.testbed import MS, SECOND, make_pair
from tests.support.boards import BoardRig, board, slot
from tests.support.daemons import Line


@pytest.mark.parametrize("first", ["a", "b", None], ids=["a first", "b first", "at once"])
def test_daemons(tmp_path, first):
    with Line(tmp_path) as line:
        if first:
            line.boxes[first].start()
        for side in line.boxes.keys() - {first}:
            line.boxes[side].launch()
        line.await_secured()
        line.assert_carries()
        assert [box.status()["peers"][0]["handshakes"] for box in (line.a, line.b)] == [1, 1]


@pytest.fixture(scope="module")
def rig():
    with BoardRig(board(name="a"), board(name="b")) as blank:
        yield blank


@pytest.fixture(scope="module")
def slots():
    return [slot(gateway) for gateway in make_pair(["aes128-gcm"])]


def restart(gateway, flash):
    gateway.load(flash_map.SLOT_ADDRESSES[0], flash)
    gateway.reset()


@pytest.mark.full
@pytest.mark.parametrize(
    ("first", "lead_ms"),
    [
        (0, 0),
        (1, 300),
        # After 2 s, the first one calls only once a second.
        *((i, ms) for i in (0, 1) for ms in (30, 150, 2500)),
    ],
)
def test_boards_settle_within_two_emulated_seconds(rig, slots, first, lead_ms):
    later = 1 - first
    restart(rig.gateways[later], b"\xff" * len(slots[later]))  # a blank board's ports stay off
    restart(rig.gateways[first], slots[first])
    rig.run(lead_ms * MS)
    restart(rig.gateways[later], slots[later])
    start_ns, known_keys = rig.now_ns, len(rig.keys)
    rig.run_until_secured(2 * SECOND)
    print(f"secured after {(rig.now_ns - start_ns) / MS:.0f} ms")
    rig.run(start_ns + 2 * SECOND - rig.now_ns)
    rig.assert_both_ways_work()
    assert len(rig.keys) - known_keys == 2  # one for each direction
