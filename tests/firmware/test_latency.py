"""A 64-byte cyclic frame's time through the pair, from last bit in to last bit out."""

import math
from functools import cache

import pytest

from ferrule.testbed import MS, SECOND, US, Board, Port, wire_time_ns
from tests.firmware.stages import clear_pair, follow_frame
from tests.support.boards import backwards, bulk_frame, cyclic_frame, data_of, secured_pair, symbol

AES, CHACHA = "aes128-gcm", "chacha20-poly1305"
LIMITS_US = {
    (Board.PARALLEL, AES): 35,
    (Board.PARALLEL, CHACHA): 38,
    (Board.SPI, AES): 85,
    (Board.SPI, CHACHA): 85,
}
SPI_LIMIT_OVER_CLEAR = 1.25
INSTRUCTION_LIMIT = 3000
SAMPLES = 200
CYCLE_NS = 1003 * US  # drifts through the kernel's tick, so that every phase of it is met
CYCLE_BESIDE_ECDH_NS = 103 * US  # a rekey has only some 20 ms of it


def p99(values):
    return sorted(values)[math.ceil(0.99 * len(values)) - 1]


def is_cyclic(frame):
    return frame.data[:20] == cyclic_frame(0)[:20]


def send_cycles(rig, source, count):
    for number in range(count):
        source.send(Port.PLANT, cyclic_frame(number), rig.now_ns + number * CYCLE_NS)


def latencies(source, destination):
    entered = list(filter(is_cyclic, source.plant_in))
    left = list(filter(is_cyclic, destination.plant_out))
    assert data_of(left) == data_of(entered)
    return [after.time_ns - before.time_ns for before, after in zip(entered, left, strict=True)]


def cyclic_latencies(suite, kind):
    """Nanoseconds of the frames around a rekey that did not cross beside an ECDH, and that did.

    A frame is beside one if a gateway had a job before and after its cycle, and never slept in it.
    """
    has_job, _ = symbol("has_job")
    with secured_pair(suite, kind=kind, rekey_seconds=1) as rig:
        a, b = rig.gateways

        def working():
            return {each: each.busy_ns() for each in rig.gateways if each.read(has_job, 1)}

        keys_before = len(rig.keys)
        rig.run(SECOND - 2 * SAMPLES * CYCLE_NS)
        beside, after, since_job = [], working(), 0
        while sum(beside) < SAMPLES or since_job < SAMPLES:
            assert rig.now_ns < 5 * SECOND
            before = after
            cycle = CYCLE_BESIDE_ECDH_NS if before else CYCLE_NS
            a.send(Port.PLANT, cyclic_frame(len(beside)))
            rig.run(cycle)
            after = working()
            awake = [after[each] - before[each] for each in before if each in after]
            beside.append(any(ns >= cycle - US for ns in awake))
            since_job = 0 if after else since_job + 1
        assert len(rig.keys) > keys_before
        times = latencies(a, b)
    return [
        [ns for ns, was in zip(times, beside, strict=True) if was == state]
        for state in (False, True)
    ]


@cache
def clear_latencies(kind):
    """The same frames through the same firmware in monitor mode."""
    with clear_pair(kind) as rig:
        a, b = rig.gateways
        send_cycles(rig, a, 2 * SAMPLES)
        rig.run(2 * SAMPLES * CYCLE_NS)
        assert data_of(filter(is_cyclic, a.network_out)) == data_of(a.plant_in)
        return latencies(a, b)


@pytest.mark.parametrize("suite", [AES, CHACHA])
@pytest.mark.parametrize("kind", [Board.PARALLEL, pytest.param(Board.SPI, marks=pytest.mark.full)])
def test_latency_with_and_without_ecdh(kind, suite):
    for times in cyclic_latencies(suite, kind):
        assert len(times) >= SAMPLES
        assert p99(times) <= LIMITS_US[kind, suite] * US
        assert kind != Board.SPI or p99(times) <= SPI_LIMIT_OVER_CLEAR * p99(clear_latencies(kind))


@pytest.mark.full(but=["parallel"])
@pytest.mark.parametrize("kind", Board)
def test_instructions_from_interrupt_to_transmit(kind):
    with secured_pair(AES, kind=kind) as rig:
        way = follow_frame(rig)
    assert sum(stage.ns for stage in way.sending + way.receiving) == way.latency_ns
    for stages in way.sending, way.receiving:
        assert all(stage.ns > 0 for stage in stages)
        assert sum(stage.instructions for stage in stages) <= INSTRUCTION_LIMIT  # even with polling


@pytest.mark.full
def test_cyclic_frames_pass_bulk_traffic_of_the_other_direction():
    """Reading 1514 bytes over SPI takes 310 us, and so does writing them at the far end."""
    with secured_pair(kind=Board.SPI) as rig:
        a, b = rig.gateways
        bulk = backwards([bulk_frame(1514, number=number) for number in range(7 * 20)])
        for index, frame in enumerate(bulk):
            b.send(Port.PLANT, frame, rig.now_ns + index // 7 * 10 * MS)
        assert 7 * wire_time_ns(1514) < MS  # each burst fills the plant port's FIFO at once
        send_cycles(rig, a, 200)
        rig.run(SECOND // 4)
        times = latencies(a, b)
        print(f"beside bursts: max {max(times)} ns")
        assert data_of(a.plant_out) == bulk
        assert len(times) == 200
        assert max(times) <= 1200 * US
