"""The figures of a replay. `Report` is report.json, key for key."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import metadata
from itertools import pairwise
from statistics import median_low

from ferrule.board.footprint import Size
from ferrule.replay import verdict, watchdogs
from ferrule.replay.matching import Fate, Result
from ferrule.replay.plan import Plan
from ferrule.replay.target import Observation, Target
from ferrule.report import provenance
from ferrule.testbed import Side
from ferrule.testbed.emulator.status import Status, Usage
from ferrule.wire import ethernet
from ferrule.wire.capture import Capture

FORMAT = 1


@dataclass(frozen=True)
class Latency:
    """Of the frames that were delivered; None if there are none."""

    p50: float | None
    p99: float | None
    max: float | None


@dataclass(frozen=True)
class TrafficClass:
    sent: int
    delivered: int
    latency_us: Latency


@dataclass(frozen=True)
class CyclicStream:
    source: str
    destination: str
    frame_id: int
    sent: int
    delivered: int
    cycle_us: float | None
    worst_gap_sent_us: float | None
    worst_gap_delivered_us: float | None
    watchdog_us: float | None
    margin_us: float | None  # the least that was left of the watchdog when a frame came out
    stretched: bool  # by the gateways, past the watchdog


@dataclass(frozen=True)
class Source:
    name: str | None  # None for generated traffic
    sha256: str | None
    frames: int
    bad_length: int
    not_ethernet: int
    fcs_stripped: int
    cut_off: bool


@dataclass(frozen=True)
class Pacing:
    duration_us: float
    gaps_shortened: int
    held_back: int
    held_back_max_us: float


@dataclass(frozen=True)
class GatewayReport:
    stations: list[str]
    drops: dict[str, int]
    cpu_load_percent: float | None


@dataclass(frozen=True)
class FootprintReport:
    flash: int | None
    ram: int | None
    frame_buffers: int | None
    components: dict[str, Size]
    stacks: dict[str, Usage]
    memory: dict[str, Usage]


@dataclass(frozen=True)
class Report:
    format: int
    version: str
    date: str
    versions: dict[str, str]
    target: str
    board: str | None
    basis: str
    suite: str | None
    passed: bool
    timing_judged: bool
    problems: list[str]
    sent: int
    delivered: int
    altered: int
    lost: int
    unexpected: int
    latency_us: Latency
    classes: dict[str, TrafficClass]
    cyclic_streams: list[CyclicStream]
    capture: Source
    pacing: Pacing
    gateways: dict[Side, GatewayReport]
    footprint: FootprintReport
    warnings: list[str]

    @property
    def tightest(self) -> CyclicStream | None:
        """The stream that came nearest to its watchdog."""
        timed = (stream for stream in self.cyclic_streams if stream.margin_us is not None)
        return min(timed, key=lambda s: (s.margin_us or 0) / (s.watchdog_us or 1), default=None)


@dataclass(frozen=True)
class Run:
    """All that is known about a finished replay."""

    capture_name: str | None
    capture: Capture
    suite: str | None
    board: str | None
    target: Target
    plan: Plan
    observation: Observation
    fates: list[Fate]
    warnings: list[str]

    @property
    def sent(self) -> list[Fate]:
        return self.fates[: len(self.plan.steps)]

    @property
    def origin_ns(self) -> int:
        return min(self.observation.entered_ns)


def summarise(run: Run) -> Report:
    results = Counter(fate.result for fate in run.fates)
    gaps = watchdogs.gaps_by_stream(run.plan.steps)
    sent, timed = run.sent, run.target.keeps_time
    stretches = {
        stream: stretch
        for stream in gaps
        if timed and (stretch := verdict.worst_stretch(gaps[stream], sent))
    }
    classes = by_class(sent)
    problems = [
        *[verdict.IRT] * (timed and "irt" in classes),
        *verdict.of_losses(sent, run.observation.status),
        *verdict.of_stretches(list(stretches.values()), sent),
    ]
    return Report(
        format=FORMAT,
        version=metadata.version("ferrule"),
        date=provenance.date(),
        versions=provenance.versions(run.target.name),
        target=run.target.name,
        board=run.board,
        basis=run.target.basis,
        suite=run.suite,
        passed=results[Result.DELIVERED] == len(run.fates) and not problems,
        timing_judged=timed,
        problems=problems,
        sent=len(run.sent),
        delivered=results[Result.DELIVERED],
        altered=results[Result.ALTERED],
        lost=results[Result.LOST],
        unexpected=results[Result.UNEXPECTED],
        latency_us=_latency(run.sent),
        classes={name: _traffic_class(fates) for name, fates in classes.items()},
        cyclic_streams=[
            _cyclic_stream(fates, gaps[stream], sent, stretched=stream in stretches)
            for stream, fates in _by_stream(classes.get("cyclic", [])).items()
        ],
        capture=_source(run.capture_name, run.capture),
        pacing=_pacing(run),
        gateways={side: _gateway(run, side) for side in Side},
        footprint=_footprint(run.target, list(run.observation.status.values())),
        warnings=run.warnings,
    )


def by_class(fates: Sequence[Fate]) -> dict[str, list[Fate]]:
    classes: dict[str, list[Fate]] = {name: [] for name in ethernet.CLASSES}
    for fate in fates:
        classes[ethernet.classify(fate.data)].append(fate)
    return {name: members for name, members in classes.items() if members}


def _latency(fates: Sequence[Fate]) -> Latency:
    """Percentiles by nearest rank, so that each is the latency of a real frame."""
    times = sorted(fate.latency_ns for fate in fates if fate.latency_ns is not None)
    if not times:
        return Latency(None, None, None)
    return Latency(*(times[math.ceil(len(times) * p / 100) - 1] / 1000 for p in (50, 99, 100)))


def _traffic_class(fates: Sequence[Fate]) -> TrafficClass:
    delivered = sum(fate.result is Result.DELIVERED for fate in fates)
    return TrafficClass(len(fates), delivered, _latency(fates))


def _by_stream(cyclic: Sequence[Fate]) -> dict[tuple[bytes, int], list[Fate]]:
    streams: defaultdict[tuple[bytes, int], list[Fate]] = defaultdict(list)
    for fate in cyclic:
        streams[ethernet.stream_of(fate.data)].append(fate)
    return streams


def _cyclic_stream(
    fates: Sequence[Fate], gaps: Sequence[watchdogs.Gap], sent: Sequence[Fate], *, stretched: bool
) -> CyclicStream:
    delivered = [fate for fate in fates if fate.result is Result.DELIVERED]
    gaps_in = _gaps_us([fate.entered_ns for fate in fates])
    gaps_out = _gaps_us([fate.left_ns for fate in delivered])
    return CyclicStream(
        source=ethernet.source(fates[0].data).hex(":"),
        destination=ethernet.destination(fates[0].data).hex(":"),
        frame_id=ethernet.frame_id(fates[0].data),
        sent=len(fates),
        delivered=len(delivered),
        cycle_us=median_low(gaps_in) if gaps_in else None,
        worst_gap_sent_us=max(gaps_in, default=None),
        worst_gap_delivered_us=max(gaps_out, default=None),
        watchdog_us=min((gap.watchdog_ns / 1000 for gap in gaps), default=None),
        margin_us=verdict.margin_us(gaps, sent),
        stretched=stretched,
    )


def _gaps_us(times_ns: Sequence[int | None]) -> list[float]:
    times = sorted(time for time in times_ns if time is not None)
    return [(later - earlier) / 1000 for earlier, later in pairwise(times)]


def _source(name: str | None, capture: Capture) -> Source:
    return Source(
        name=name,
        sha256=capture.sha256,
        frames=capture.records,
        bad_length=len(capture.bad_length),
        not_ethernet=len(capture.not_ethernet),
        fcs_stripped=capture.fcs_stripped,
        cut_off=capture.cut_off,
    )


def _pacing(run: Run) -> Pacing:
    held = [time_ns for time_ns in run.observation.held_ns if time_ns]
    return Pacing(
        duration_us=(max(run.observation.entered_ns) - run.origin_ns) / 1000,
        gaps_shortened=run.plan.gaps_shortened,
        held_back=len(held),
        held_back_max_us=max(held, default=0) / 1000,
    )


def _gateway(run: Run, side: Side) -> GatewayReport:
    stations = [address.hex(":") for address, at in run.plan.sides.items() if at is side]
    drops = run.observation.status.get(side, Status()).drops
    load = run.observation.cpu_load.get(side)
    return GatewayReport(sorted(stations), drops, None if load is None else round(100 * load, 2))


def _footprint(target: Target, statuses: Sequence[Status]) -> FootprintReport:
    if target.footprint is None:
        return FootprintReport(None, None, None, {}, {}, {})
    return FootprintReport(
        flash=target.footprint.flash,
        ram=target.footprint.ram,
        frame_buffers=target.footprint.frame_buffers,
        components=target.footprint.components,
        stacks=_peaks([status.stacks for status in statuses]),
        memory=_peaks([status.memory for status in statuses]),
    )


def _peaks(tables: Sequence[dict[str, Usage]]) -> dict[str, Usage]:
    """The worse of the two gateways."""
    return {
        name: max((table[name] for table in tables), key=lambda usage: usage.used)
        for name in tables[0]
    }
