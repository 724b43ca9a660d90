"""What the page says: the state of each gateway and link, and the lists below the drawing."""

import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import Enum

from ferrule.dashboard.watcher import SAMPLE_SECONDS, SAMPLES, Sample, Snapshot
from ferrule.manage import log, status_view
from ferrule.manage.status import Status

_SILENT_NAMED_MAX = 3
_CONSOLE_WARNING = "status warning "


class State(Enum):
    """Worst first. Each has a sign, so that the page can be read without colour."""

    PROBLEM = "\N{MULTIPLICATION X}"
    SILENT = "?"
    WARNING = "!"
    UNKNOWN = "\N{HORIZONTAL ELLIPSIS}"
    OK = "\N{CHECK MARK}"

    @property
    def css(self) -> str:
        return f"is-{self.name.lower()}"

    @property
    def rank(self) -> int:
        return list(State).index(self)


@dataclass(frozen=True)
class Note:
    state: State
    gateway: str
    text: str


@dataclass(frozen=True)
class Gateway:
    name: str
    state: State
    word: str
    facts: str
    stations: list[str]


@dataclass(frozen=True)
class Trend:
    """Up to now. A value is None where there is no sample."""

    values: list[float | None]

    @property
    def now(self) -> float | None:
        return next((value for value in self.values[:-5:-1] if value is not None), None)

    @property
    def peak(self) -> float | None:
        return max((value for value in self.values if value is not None), default=None)

    @property
    def path(self) -> str:
        """For SVG, in a box of SAMPLES by 24."""
        scale, before, steps = 20 / (self.peak or 1), None, []
        for x, value in enumerate(self.values):
            if value is not None:
                point = f"{x} {22 - value * scale:.1f}"
                steps.append(f"M{point}h.1" if before is None else f"L{point}")
            before = value
        return "".join(steps)


@dataclass(frozen=True)
class Link:
    ends: tuple[str, str]
    state: State
    word: str
    suite: str | None
    key_age: float | None
    samples: Sequence[Sequence[Sample]]  # of each end

    @property
    def frames(self) -> Trend:
        return _trend((s.tick, s.frames_per_second) for end in self.samples for s in end)

    @property
    def gaps(self) -> Trend:
        return _trend((s.tick, s.gap) for end in self.samples for s in end)


@dataclass(frozen=True)
class View:
    notes: list[Note]
    gateways: list[Gateway]
    links: list[Link]
    refusals: list[tuple[str, Status]]
    events: list[log.Event]

    @property
    def state(self) -> State:
        states = [each.state for group in (self.notes, self.gateways, self.links) for each in group]
        return min(states, key=lambda state: state.rank)

    @property
    def protected(self) -> int:
        return sum(link.state is State.OK for link in self.links)


def of(snapshot: Snapshot) -> View:
    statuses = snapshot.statuses
    notes = {name: _notes(name, status) for name, status in statuses.items() if status}
    listed = [Note(State.WARNING, "", text) for text in snapshot.notes]
    listed += _gathered([note for each in notes.values() for note in each])
    refusals = [
        (name, drop)
        for name, each in statuses.items()
        for drop in (each or {}).get("recent_drops", ())
    ]
    return View(
        sorted(listed, key=lambda note: note.state.rank),
        [_gateway(name, each, notes.get(name, []), snapshot) for name, each in statuses.items()],
        sorted(_links(snapshot), key=lambda link: link.state.rank),
        sorted(refusals, key=lambda pair: pair[1]["age"]),
        snapshot.events[::-1],
    )


def _notes(name: str, status: Status) -> list[Note]:
    if "error" in status:
        return [Note(State.SILENT, name, status["error"])]
    warnings = [*status.get("warnings", ()), *status_view.mismatch(status)]
    lines = status.get("console", ())  # an emulated board of `ferrule lab`
    warnings += [t.removeprefix(_CONSOLE_WARNING) for t in lines if t.startswith(_CONSOLE_WARNING)]
    notes = [Note(State.PROBLEM, name, text) for text in status.get("problems", ())]
    return notes + [Note(State.WARNING, name, text) for text in warnings]


def _gathered(notes: list[Note]) -> list[Note]:
    """When a switch is off, a hundred gateways that do not answer are one problem."""
    silent = [note for note in notes if note.state is State.SILENT]
    if len(silent) <= _SILENT_NAMED_MAX:
        return notes
    names = ", ".join(note.gateway for note in silent)
    text = f"{len(silent)} gateways do not answer: {names}. The first says: {silent[0].text}"
    return [Note(State.SILENT, "", text), *(n for n in notes if n.state is not State.SILENT)]


def _gateway(name: str, status: Status | None, notes: list[Note], snapshot: Snapshot) -> Gateway:
    if not status:
        return Gateway(name, State.UNKNOWN, "asking", "", [])
    usual = State.OK if "peers" in status else State.UNKNOWN
    state = min((note.state for note in notes), key=lambda each: each.rank, default=usual)
    word = {State.SILENT: "no answer", State.UNKNOWN: "console only"}.get(state, state.name.lower())
    facts = " ".join(filter(None, (status.get("kind"), status.get("version"))))
    addresses = sorted(each["address"] for each in status.get("stations", ()) if not each["peer"])
    stations = dict.fromkeys(snapshot.labels.get(each, each) for each in addresses)
    return Gateway(name, state, word, facts, list(stations))


def _links(snapshot: Snapshot) -> Iterable[Link]:
    """Those of the files too, so that a link between silent gateways stays on the page."""
    reports: dict[tuple[str, ...], list[Status]] = defaultdict(list)
    for name, status in snapshot.statuses.items():
        for peer in snapshot.peers[name]:
            reports.setdefault(tuple(sorted((name, peer))), [])
        for report in (status or {}).get("peers", ()):
            reports[tuple(sorted((name, report["name"])))].append(report)
    for (one, other), ends in reports.items():
        if not ends:
            state, word = State.UNKNOWN, "unknown"
        elif any(end["state"] != "secured" for end in ends):
            state, word = State.PROBLEM, "down"
        elif any(end["in_clear"] for end in ends):
            state, word = State.WARNING, "in clear"
        else:
            state, word = State.OK, "protected"
        keyed = next((end for end in ends if end["suite"]), {})
        samples = [snapshot.samples.get(end, []) for end in ((one, other), (other, one))]
        yield Link((one, other), state, word, keyed.get("suite"), keyed.get("key_age"), samples)


def _trend(samples: Iterable[tuple[int, float | None]]) -> Trend:
    """The greater of the two ends' values, for each tick."""
    first = int(time.monotonic() // SAMPLE_SECONDS) - SAMPLES + 1
    values: list[float | None] = [None] * SAMPLES
    for tick, value in samples:
        if 0 <= tick - first < SAMPLES and value is not None:
            values[tick - first] = max(value, values[tick - first] or 0)
    return Trend(values)
