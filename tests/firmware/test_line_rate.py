"""What the parallel board carries."""

import pytest

from ferrule.testbed import MS, US, Port
from tests.firmware import loads
from tests.support.boards import DEVICE, backwards, bulk_frame, secured_pair

AES, CHACHA = loads.SUITES
FULL = pytest.mark.full

# The rates that docs/firmware.md gives: Mbit/s in each direction that is loaded.
RATES = {
    AES: {(64, 1): 44, (64, 2): 29, (1514, 1): 89, (1514, 2): 77},
    CHACHA: {(64, 1): 31, (64, 2): 15, (1514, 1): 85, (1514, 2): 43},
}


@pytest.fixture(scope="module", params=[AES, pytest.param(CHACHA, marks=FULL)])
def suite(request):
    return request.param


@pytest.fixture(scope="module")
def rig(suite):
    with secured_pair(suite) as rig:
        yield rig


@pytest.mark.parametrize("directions", [1, 2])
@pytest.mark.parametrize("size", [64, 1514])
@pytest.mark.parametrize("duration_ms", [10, pytest.param(200, marks=FULL)])
def test_nothing_is_lost_up_to_the_documented_rate(rig, suite, size, directions, duration_ms):
    assert loads.sustains(rig, size, directions, RATES[suite][size, directions], duration_ms * MS)


@pytest.mark.parametrize("frames", loads.BURSTS.values(), ids=loads.BURSTS)
def test_a_burst_arrives_whole(rig, frames):
    assert loads.burst(rig, frames) == frames


@pytest.mark.parametrize(
    ("size", "directions", "limit_us"),
    [
        (1464, 1, 500),
        (1514, 2, 700),
        *(
            pytest.param(*each, marks=FULL)
            for each in [(1514, 1, 500), (300, 1, 500), (64, 1, 1500)]
        ),
    ],
)
@pytest.mark.full
def test_a_stream_beside_bulk_at_wire_speed(size, directions, limit_us):
    with secured_pair() as rig:
        outcome = loads.cyclic_beside_bulk(rig, size, directions, 30 * MS)
    assert outcome[:2] == (30 * directions, 0) and outcome.worst_ns <= limit_us * US


@FULL
def test_50_000_frames_a_second_each_way_through_a_rekey():
    outcome = loads.cyclic_through_a_rekey(AES, 50_000)
    assert outcome.offered > 10_000 and outcome.lost == 0 and outcome.worst_ns <= MS


@pytest.mark.full
@pytest.mark.parametrize("cycles", [10, 500])
def test_a_hub_with_48_devices_at_1_ms_behind_32_peers(cycles):
    outcome = loads.hub_at_1_ms(AES, 32, 48, cycles)
    assert outcome[:2] == (48 * (2 * cycles + 1), 0) and outcome.worst_ns <= 1500 * US


@pytest.mark.full
def test_2048_stations_are_learned():
    (to_the_controller,) = backwards([bulk_frame(60)])
    frames = [to_the_controller.replace(DEVICE, b"\2\0\7\0" + n.to_bytes(2)) for n in range(2049)]
    with secured_pair() as rig:
        a, b = rig.gateways
        loads.offer(rig, b, [(frames, 15 * US)])
        rig.run(35 * MS)
        assert len(a.take(Port.PLANT)) == len(frames)
        assert [each.status().counts["stations_refused"] for each in (a, b)] == [1, 1]
