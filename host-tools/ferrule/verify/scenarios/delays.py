"""Frames that come late, or out of order."""

import random
from collections import deque
from collections.abc import Callable
from functools import partial

from ferrule.errors import Failure
from ferrule.testbed import MS, Side
from ferrule.verify.cable import Crossing
from ferrule.verify.ledger import Fate
from ferrule.verify.scenario import Scenario
from ferrule.verify.scenarios.replays import WINDOW
from ferrule.verify.trial import CYCLE_NS, Trial

_MARGIN_NS = 20 * MS
_ROOM_FOR_HEARTBEATS = 32
_HELD_MS = (130, 400, 1400)
_LATE = ("delayed",)


def _held(trial: Trial) -> None:
    frames = [trial.plant.cyclic(Side.A), trial.plant.multicast(), trial.plant.full(Side.A)]
    kept = [carrier for frame in frames for carrier in trial.intercept(Side.A, frame)]
    trial.wait(trial.rig.max_delay_ns + _MARGIN_NS)
    trial.inject(Side.B, kept)


def _stale(trial: Trial) -> None:
    for held_ms in _HELD_MS:
        kept = trial.intercept(Side.A, trial.plant.cyclic(Side.A))
        trial.deliver(Side.A, [trial.plant.cyclic(Side.A)])
        trial.stream(held_ms * MS)
        trial.inject(Side.B, kept)


def _delay_line(trial: Trial, delay_at: Callable[[int], int], span_ns: int) -> None:
    """Delays all that a sends, heartbeats too, and keeps it in order."""
    rig, cable = trial.rig, trial.cable
    start_ns = rig.now_ns
    line: deque[tuple[int, Crossing]] = deque()

    def delay(crossing: Crossing) -> None:
        if crossing.sender is Side.A:
            line.append((rig.now_ns + delay_at(rig.now_ns - start_ns), crossing))
        else:
            cable.carry(crossing)

    def run_one_cycle() -> None:
        trial.wait(CYCLE_NS)
        while line and line[0][0] <= rig.now_ns:
            cable.carry(line.popleft()[1])

    with cable.under(delay):
        while (elapsed_ns := rig.now_ns - start_ns) < span_ns:
            for frame, limit_ns in (
                (trial.plant.cyclic(Side.A), trial.cyclic_limit_ns),
                (trial.plant.alarm(Side.A), rig.max_delay_ns),
            ):
                late = delay_at(elapsed_ns) > limit_ns
                trial.send(Side.A, frame, Fate.REFUSED if late else Fate.MAY_BE_LOST)
            run_one_cycle()
        last_ns = line[-1][0] if line else 0
        while rig.now_ns <= last_ns:
            run_one_cycle()
    if not last_ns:
        raise Failure("gateway a sent nothing that could be delayed")
    trial.await_traffic()


def _step(trial: Trial) -> None:
    limit_ns = trial.rig.max_delay_ns
    _delay_line(trial, lambda _: limit_ns + _MARGIN_NS, limit_ns // 4)


def _cyclic_step(trial: Trial) -> None:
    limit_ns = trial.cyclic_limit_ns
    _delay_line(trial, lambda _: limit_ns + _MARGIN_NS, limit_ns)


def _creep(trial: Trial) -> None:
    _delay_line(trial, lambda elapsed_ns: elapsed_ns // 2, trial.rig.max_delay_ns * 5 // 2)


def _reordered(trial: Trial, arrange: Callable[[list[bytes]], None]) -> None:
    trial.wait(200 * MS)  # for fresh heartbeats: those of a scenario with delays date frames early
    makers = [trial.plant.cyclic] * 3 + [trial.plant.full]
    frames = [make(Side.A) for make in makers * 2]
    kept = [each for frame in frames for each in trial.intercept(Side.A, frame, Fate.MAY_BE_LOST)]
    arrange(kept)
    for frame in frames:
        trial.ledger.expect(Side.A, frame, Fate.ARRIVES)
    trial.inject(Side.B, kept, hostile=False)


def _overtaken(trial: Trial) -> None:
    frame = trial.plant.alarm(Side.A)
    kept = trial.intercept(Side.A, frame)
    others = WINDOW - _ROOM_FOR_HEARTBEATS
    trial.deliver(Side.A, [trial.plant.cyclic(Side.A) for _ in range(others)])
    trial.release(Side.A, frame, kept)


SCENARIOS = [
    Scenario(
        "delay-held",
        "Frames are held for just over max_delay while heartbeats pass",
        "Refused",
        _LATE,
        _held,
    ),
    Scenario(
        "delay-stale",
        "One cyclic frame is held for 130, 400 and 1,400 ms while its stream goes on",
        "Refused; no other is lost",
        _LATE,
        _stale,
    ),
    Scenario(
        "delay-cyclic",
        "One direction is at once delayed by just over the limit for cyclic frames",
        "Cyclic frames are refused",
        _LATE,
        _cyclic_step,
    ),
    Scenario(
        "delay-step",
        "One direction, heartbeats included, is at once delayed by just over max_delay",
        "Refused",
        _LATE,
        _step,
    ),
    Scenario(
        "delay-creep",
        "The delay of one direction grows by 8 ms a cycle, to beyond max_delay",
        "Cyclic frames are refused beyond their limit, and alarms beyond max_delay",
        _LATE,
        _creep,
    ),
    Scenario(
        "reorder-reversed",
        "Cyclic frames and fragments arrive last first",
        "All delivered",
        ("received",),
        partial(_reordered, arrange=list.reverse),
    ),
    Scenario(
        "reorder-shuffled",
        "Cyclic frames and fragments are shuffled",
        "All delivered",
        ("received",),
        partial(_reordered, arrange=lambda frames: random.Random(1).shuffle(frames)),
    ),
    Scenario(
        "reorder-overtaken",
        f"An alarm is overtaken by {WINDOW - _ROOM_FOR_HEARTBEATS} others",
        "All delivered",
        ("received",),
        _overtaken,
    ),
]
