"""Why a replay has failed, in sentences that name the stream and the cause."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from ferrule.replay.matching import Fate, Result
from ferrule.replay.watchdogs import Gap
from ferrule.testbed import MS, Side
from ferrule.testbed.emulator.status import Status
from ferrule.wire import ethernet

IRT = "the capture has IRT frames, which no store-and-forward gateway can carry on time"

_OVERLOAD = ("port_overrun", "port_overload", "queue_full", "delayed")


@dataclass(frozen=True)
class Stretch:
    """A gap that was within the watchdog when it went in, and beyond it when it came out."""

    gap: Gap
    sent_ns: int
    delivered_ns: int
    late: Fate


def worst_stretch(gaps: Sequence[Gap], sent: Sequence[Fate]) -> Stretch | None:
    """Of one stream. A lost frame fails the run by itself, so gaps beside one are left out."""
    stretches = []
    for gap in gaps:
        earlier, later = sent[gap.earlier], sent[gap.later]
        if earlier.latency_ns is not None and later.latency_ns is not None:
            assert earlier.entered_ns is not None and later.entered_ns is not None
            sent_ns = later.entered_ns - earlier.entered_ns
            delivered_ns = sent_ns + later.latency_ns - earlier.latency_ns
            if sent_ns <= gap.watchdog_ns < delivered_ns:
                stretches.append(Stretch(gap, sent_ns, delivered_ns, later))
    return max(stretches, key=lambda stretch: stretch.delivered_ns, default=None)


def margin_us(gaps: Sequence[Gap], sent: Sequence[Fate]) -> float | None:
    """Of one stream. A pause that was past the watchdog when it went in is the capture's own."""
    margins, heard_ns = [], None
    for gap in gaps:
        earlier, later = sent[gap.earlier], sent[gap.later]
        assert earlier.entered_ns is not None and later.entered_ns is not None
        heard_ns = heard_ns if earlier.left_ns is None else earlier.left_ns
        if later.entered_ns - earlier.entered_ns > gap.watchdog_ns:
            heard_ns = None
        elif heard_ns is not None and later.left_ns is not None:
            margins.append((gap.watchdog_ns - (later.left_ns - heard_ns)) / 1000)
    return min(margins, default=None)


def of_losses(sent: Sequence[Fate], status: Mapping[Side, Status]) -> Iterator[str]:
    lost = Counter(
        (_name(fate.data), fate.side) for fate in sent if fate.result is Result.LOST
    ).most_common()
    for (name, side), count in lost:
        yield f"{name} lost {count:,} frame{'s' * (count != 1)}: {_cause_of_loss(side, status)}"


def of_stretches(stretches: Sequence[Stretch], sent: Sequence[Fate]) -> Iterator[str]:
    departures = sorted(fate.left_ns for fate in sent if fate.left_ns is not None)
    for stretch in sorted(stretches, key=lambda each: each.gap.watchdog_ns / each.delivered_ns):
        late, gap = stretch.late, stretch.gap
        assert late.step and late.entered_ns is not None and late.left_ns is not None
        ahead = bisect_left(departures, late.left_ns) - bisect_left(departures, late.entered_ns)
        yield (
            f"{_name(late.data)} had a gap of {_ms(stretch.sent_ns)} stretched to "
            f"{_ms(stretch.delivered_ns)}, past its watchdog of {_ms(gap.watchdog_ns)} "
            f"({'from its Connect' if gap.from_connect else 'three cycles'}): frame "
            f"{late.step.number:,} waited in the gateways while {ahead:,} others crossed"
        )


def _name(frame: bytes) -> str:
    way = f"from {ethernet.source(frame).hex(':')} to {ethernet.destination(frame).hex(':')}"
    if (kind := ethernet.classify(frame)) == "cyclic":
        return f"stream {ethernet.frame_id(frame):04X} {way}"
    return f"{kind} traffic {way}"


def _cause_of_loss(entry: Side, status: Mapping[Side, Status]) -> str:
    for side in (entry, entry.other):
        drops = status.get(side, Status()).drops
        if counters := [name for name in _OVERLOAD if drops.get(name)]:
            return f"frames came faster than gateway {side} carries them ({', '.join(counters)})"
    counted = [
        f"{name} on {side}"
        for side, each in status.items()
        for name, count in each.drops.items()
        if count
    ]
    return f"the gateways counted {', '.join(counted)}" if counted else "no counter says why"


def _ms(time_ns: int) -> str:
    return f"{time_ns / MS:,.3f} ms"
