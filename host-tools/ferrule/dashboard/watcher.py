"""Keeps asking a site's gateways. Each has a thread, so a silent one holds up no other."""

import contextlib
import threading
import time
from collections import deque
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Self

from ferrule.config.toml_table import Table
from ferrule.errors import FerruleError
from ferrule.manage import log, status_socket
from ferrule.manage.local import Local
from ferrule.manage.status import Status
from ferrule.manage.survey import Survey, explained
from ferrule.manage.target import Access
from ferrule.site import edit, inventory_file

SAMPLE_SECONDS = 2
SAMPLES = 150

_ROUND_SECONDS = 0.4
_ASKS_PER_SECOND = 60  # a large site takes longer for a round
_SILENCE_SECONDS = 1.2
_FILES_SECONDS = 2
_EVENTS_MAX = 100  # of each gateway
_JOURNAL_PAGES = 20


class Sample(NamedTuple):
    """Of one end of a link."""

    tick: int  # the time, in units of SAMPLE_SECONDS
    frames_per_second: float
    gap: float | None


@dataclass
class Watched:
    file: Path
    peers: list[str]  # as its file names them
    status: Status | None = None
    asked_at: float | None = None  # while an answer is awaited
    answered_in: float = 0
    events: list[log.Event] = field(default_factory=list)
    samples: dict[str, deque[Sample]] = field(default_factory=dict)
    counted: dict[str, tuple[float, int]] = field(default_factory=dict)  # uptime and frames

    def latest(self) -> Status | None:
        """An answer that is long overdue is news, even before its time is up."""
        asked_at, status = self.asked_at, self.status
        patience = max(_SILENCE_SECONDS, 4 * self.answered_in)
        if status and "error" not in status and asked_at and time.monotonic() > asked_at + patience:
            return {"error": "it has stopped answering"}
        return status


@dataclass(frozen=True)
class Snapshot:
    statuses: dict[str, Status | None]  # None until it has answered, or failed to
    peers: dict[str, list[str]]
    samples: dict[tuple[str, str], list[Sample]]
    events: list[log.Event]
    labels: dict[str, str]  # stations' names, by address
    notes: list[str]  # on the folder


class Watcher:
    """A context manager. It follows the folder as gateways are added and removed."""

    def __init__(self, folder: Path, access: Access) -> None:
        self._folder = folder
        self._survey = Survey(folder, access, patience=10)
        self._gateways: dict[str, Watched] = {}
        self._history: list[log.Event] = []
        self._labels: dict[str, str] = {}
        self._notes: list[str] = []
        self._stamps: object = None
        self._stop = threading.Event()

    def __enter__(self) -> Self:
        self._read_folder()
        threading.Thread(target=self._follow_folder, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()

    def snapshot(self) -> Snapshot:
        gateways = self._gateways
        latest = {name: each.latest() for name, each in gateways.items()}
        return Snapshot(
            latest | explained({name: each for name, each in latest.items() if each}),
            {name: each.peers for name, each in gateways.items()},
            {
                (name, peer): list(samples.copy())
                for name, each in gateways.items()
                for peer, samples in each.samples.copy().items()
            },
            log.merged([self._history, *(each.events for each in gateways.values())]),
            self._labels,
            self._notes,
        )

    def _follow_folder(self) -> None:
        while not self._stop.wait(_FILES_SECONDS):
            self._read_folder()

    def _read_folder(self) -> None:
        """A file that is being edited must not take the page down, so the last good state stays."""
        try:
            stamps = {path: path.lstat().st_mtime_ns for path in self._folder.iterdir()}
            if stamps == self._stamps:
                return
            self._stamps = stamps
            self._watch({file: _peers_of(file) for file in edit.configurations(self._folder)})
            history, notes = log.of_history(self._folder)
            devices = inventory_file.read(self._folder)
        except (FerruleError, OSError) as error:
            self._notes = [str(error)]
            return
        self._history, self._notes = history[-_EVENTS_MAX:], notes
        self._labels = inventory_file.labels(
            (device.name, [each.hex(":") for each in device.addresses]) for device in devices
        )

    def _watch(self, files: dict[Path, list[str]]) -> None:
        before = self._gateways
        self._gateways = {file.stem: before.get(file.stem) or Watched(file, []) for file in files}
        for name, gateway in self._gateways.items():
            gateway.peers = files[gateway.file]
            if name not in before:
                threading.Thread(target=self._keep_asking, args=(gateway,), daemon=True).start()

    def _keep_asking(self, gateway: Watched) -> None:
        reader = log.Reader(_JOURNAL_PAGES)
        while self._gateways.get(gateway.file.stem) is gateway:
            status = self._ask(gateway)
            if "peers" in status:
                _sample(gateway, status)
                with contextlib.suppress(FerruleError):  # the next round says why
                    gateway.asked_at = time.monotonic()
                    self._read_events(gateway, reader, is_local=bool(status.get("pid")))
                    gateway.asked_at = None
            if self._stop.wait(max(_ROUND_SECONDS, len(self._gateways) / _ASKS_PER_SECOND)):
                return

    def _ask(self, gateway: Watched) -> Status:
        began = time.monotonic()
        gateway.asked_at = gateway.asked_at or began
        try:
            status = self._survey.of(gateway.file)
            gateway.answered_in = max(time.monotonic() - began, gateway.answered_in * 0.8)
        except FerruleError as error:
            status = {"error": str(error)}
        gateway.status, gateway.asked_at = status, None
        return status

    def _read_events(self, gateway: Watched, reader: log.Reader, *, is_local: bool) -> None:
        name = gateway.file.stem
        client = status_socket.connect_for_requests(gateway.file) if is_local else None
        with Local(name, client) if client else self._survey.session(gateway.file) as channel:
            news = [event | {"gateway": name} for event in reader.news(channel)]
        gateway.events = [*gateway.events, *news][-_EVENTS_MAX:]


def _peers_of(file: Path) -> list[str]:
    return [str(peer.values.get("name", "")).strip() for peer in Table.read(file).tables("peer")]


def _sample(gateway: Watched, status: Status) -> None:
    tick, uptime = int(time.monotonic() // SAMPLE_SECONDS), status["uptime"]
    for peer in status["peers"]:
        name, frames = peer["name"], peer["sent"] + peer["received"]
        samples = gateway.samples.setdefault(name, deque(maxlen=SAMPLES))
        then, before = gateway.counted.setdefault(name, (uptime, frames))
        if uptime < then or frames < before:  # a restart
            gateway.counted[name] = uptime, frames
        elif uptime >= then + SAMPLE_SECONDS / 2 and not (samples and samples[-1].tick == tick):
            samples.append(
                Sample(tick, (frames - before) / (uptime - then), peer.get("recent_gap"))
            )
            gateway.counted[name] = uptime, frames
