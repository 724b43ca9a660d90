"""Boards whose wires, clock or neighbour are not as they should be."""

import pytest

from ferrule.testbed import MS, Board, Port, make_pair
from tests.support.boards import alone, board, bulk_frame, data_of, new_drops, secured, secured_pair
from tests.support.desk import managed, managed_board

A, B = make_pair()


# What comes out of the FIFO before a frame: any command, dummy bytes, the status and the count.
BEFORE_A_FRAME = {Board.PARALLEL: 6, Board.SPI: 9}
# A limit of the wires at which the bus runs at a half, at a quarter, and not at all.
LIMITS_MHZ = {Board.PARALLEL: (15, 5, 3), Board.SPI: (39, 10, 9)}


@pytest.fixture(scope="module", params=Board)
def kind(request):
    return request.param


def wired(kind, halvings, *slots, **options):
    return board(*slots, kind=kind, bus_limit_hz=LIMITS_MHZ[kind][halvings - 1] * 10**6, **options)


@pytest.fixture(scope="module")
def rig(kind):
    with secured_pair(kind=kind) as rig:
        yield rig
        assert [gateway.boots for gateway in rig.gateways] == [1, 1]


@pytest.mark.parametrize("size", [60, 61, 62, 63, 1514])
def test_a_frame_that_the_bus_damages_is_not_sealed(rig, kind, size):
    a, b = rig.gateways
    frame = bulk_frame(size)
    first = BEFORE_A_FRAME[kind]
    places = [first, first + size // 2, first + size - 1, first + size + 3]
    with new_drops(a) as drops:
        for place in places:
            a.flip_on_bus(place, 0x40, in_frames=True)
            assert rig.carry(a, b, [frame]) == []
            assert rig.carry(a, b, [frame]) == [frame]
    assert drops == {"port_error": len(places)}


@pytest.mark.parametrize("bits", [0x04, 0x80, pytest.param(0x01, marks=pytest.mark.full)])
def test_no_misread_byte_alters_a_frame_or_stops_the_port(rig, bits):
    """Each byte from the interrupt to the second frame's header, with two more frames waiting."""
    a, b = rig.gateways
    lost = 0
    for place in range(130):
        frames = [bulk_frame(60, number=4 * place + index) for index in range(4)]
        seen = len(b.plant_out)
        a.flip_on_bus(place, bits)
        for frame in frames[:3]:
            a.send(Port.PLANT, frame)
        a.send(Port.PLANT, frames[3], rig.now_ns + MS // 3)
        rig.run(MS // 2 + MS // 10)
        delivered = data_of(b.plant_out[seen:])
        assert delivered == [frame for frame in frames if frame in delivered], place
        assert frames[3] in delivered, place
        lost += len(frames) - len(delivered)
    assert lost >= 60


@pytest.mark.full(but=["parallel-1"])
@pytest.mark.parametrize("halvings", [1, pytest.param(2, marks=pytest.mark.full)])
def test_poor_wires_get_a_slower_clock(kind, halvings):
    with secured(wired(kind, halvings, A), B) as rig:
        a, b = rig.gateways
        assert f"warning: a port's bus runs at 1/{2**halvings} of its speed" in a.console
        assert "warning" not in b.console
        rig.assert_both_ways_work()


@pytest.mark.full
def test_status_warns_of_slow_wires_and_of_a_partner_that_does_not_negotiate():
    gateway = managed(A)
    poor = wired(Board.SPI, 1, gateway, plant_partner_negotiates=False)
    with managed_board(gateway, poor) as (_, desk):
        status = desk.status()
    assert not status["links"]["plant"]["half_duplex"]
    duplex, bus = status["warnings"]
    assert "plant link does not negotiate" in duplex and "plant port's bus failed" in bus


@pytest.mark.full(but=["parallel"])
def test_wires_that_fail_at_every_speed_forward_nothing(kind):
    with alone(wired(kind, 3, A)) as (rig, gateway):
        rig.await_line(gateway, "error: the plant port's bus garbles data")
        assert "ready" not in gateway.console


@pytest.mark.full
def test_bring_up_finds_slow_wires():
    with alone(wired(Board.PARALLEL, 1)) as (rig, gateway):
        rig.await_line(gateway, "check FAILED")
        assert "check plant FAILED: its bus works only at a lower speed" in gateway.console


@pytest.mark.full
def test_bring_up_finds_wires_that_fail_only_in_a_burst(kind):
    with alone(board(kind=kind)) as (rig, gateway):
        gateway.flip_on_bus(1000, 1, in_frames=True)
        rig.await_line(gateway, "check FAILED")
        assert "check plant FAILED: a frame was damaged on the plant port's bus" in gateway.console
        assert gateway.plant_out == []


@pytest.mark.full(but=["parallel"])
def test_bring_up_reports_a_partner_that_does_not_negotiate(kind):
    with alone(board(kind=kind, plant_partner_negotiates=False)) as (rig, gateway):
        rig.await_line(gateway, "check link plant up")
        assert "check passed" in gateway.console
        assert "check link plant up 100 full, not negotiated" in gateway.console


@pytest.mark.parametrize(("hertz", "said"), [(8_333_333, "833"), (5_000_000, "500")])
def test_a_wrong_clock_from_the_st_link_is_named(hertz, said):
    with alone(board(A, hse_hz=hertz)) as (rig, gateway):
        rig.await_line(gateway, f"the ST-LINK's clock is {said}")
        assert "self-test" not in gateway.console
