"""The timeline: gateways' events, from their journals and their logs, and a site's history."""

import json
import math
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from ferrule.manage.channel import Channel, Request
from ferrule.site import history

_SEVERITIES = ("emergency", "alert", "critical", "error", "warning", "notice", "info", "debug")
_NEVER = datetime.min.replace(tzinfo=UTC)

Event = dict[str, Any]
"""Its "time" is a datetime, or None where nothing tells it."""


class Reader:
    """Follows one gateway, across restarts and sessions."""

    def __init__(self, journal_pages: float = math.inf) -> None:
        self._pages = journal_pages
        self._next = self._uptime = 0
        self._seen: set[tuple[int, int | None]] = set()
        self._has_journal = False
        self.lost = 0
        """Events that gave way to newer ones before the last call, and are in no journal."""

    def news(self, channel: Channel) -> list[Event]:
        """Oldest first. After an error nothing is skipped."""
        try:
            live, following, uptime, restarted = self._read_log(channel)
            if restarted and live:  # without a journal, a gateway numbers every run alike
                self._seen = {place for place in self._seen if place[0] != live[0].get("run")}
            start = 0 if restarted else self._next
            missed = live[0]["number"] - start if live else 0
            # The first release has no runs, and no journal.
            is_due = (
                bool(live) and "run" in live[0] and (not self._has_journal or restarted or missed)
            )
            lines = self._read_journal(channel) if is_due else []
            events = self._merge(lines, live)
        except (ValueError, LookupError, TypeError, OverflowError, OSError):
            raise channel.garbled() from None
        self._next, self._uptime = following, uptime
        self._has_journal |= bool(is_due)
        self.lost = missed and missed - sum(
            event["run"] == live[0].get("run") and event["number"] < live[0]["number"]
            for event in events
        )
        return events

    def _read_log(self, channel: Channel) -> tuple[list[Event], int, int, bool]:
        events: list[Event] = []
        cursor, before, restarted = self._next, self._uptime, False
        while True:
            following, uptime, page = channel.page(Request.LOG, cursor)
            if uptime < before:
                events, cursor, before, restarted = [], 0, uptime, True
                continue
            if not page:
                return events, cursor, uptime, restarted
            if following <= cursor:
                raise ValueError
            now = datetime.now(UTC)
            events += [
                line | {"time": now - timedelta(seconds=line["age"])} for line in _lines(page)
            ]
            cursor, before = following, uptime

    def _read_journal(self, channel: Channel) -> list[Event]:
        lines: list[Event] = []
        cursor = pages = 0
        while pages < self._pages:
            following, _, page = channel.page(Request.JOURNAL, cursor)
            lines += _lines(page)
            if following <= cursor:
                break
            cursor, pages = following, pages + 1
        return lines[::-1]

    def _merge(self, stored: list[Event], live: list[Event]) -> list[Event]:
        """A line without a time is dated by another of its run. Our own clock comes last."""
        starts = {
            line["run"]: line["time"].timestamp() - line["uptime"] for line in live if "run" in line
        }
        for line in reversed([*stored, *live]):
            if line.get("clock"):
                starts[line["run"]] = line["clock"] - line["uptime"]
        events = {}
        for line in [*stored, *live]:
            place = line.get("run", 0), line.get("number")
            if "event" in line and place not in events and place not in self._seen:
                events[place] = _event(line, starts.get(line.get("run")))
        self._seen |= {place for place in events if place[0]}
        return [events[place] for place in sorted(events)]


def _lines(page: bytes) -> list[Event]:
    return [json.loads(line) for line in page.decode(errors="replace").split("\n")[:-1]]


def _event(line: Event, start: float | None) -> Event:
    clock = line.get("clock") or (start and start + line["uptime"])
    return {
        "number": line["number"],
        "time": datetime.fromtimestamp(clock, UTC) if clock else line.get("time"),
        "severity": _SEVERITIES[line["severity"]],
        "event": str(line["event"]),
        "text": str(line["text"]),
        "run": line.get("run"),
        "configuration": line.get("configuration"),
    }


def of_history(folder: Path) -> tuple[list[Event], list[str]]:
    """With warnings. An entry that is about the folder, and no one gateway, has "" for that."""
    entries, warnings = history.read(folder)
    events = []
    for number, entry in enumerate(entries):
        who = entry.user + (f" with the key {entry.key}" if entry.key else "")
        changes = f": {'; '.join(entry.changes)}" if entry.changes else ""
        events.append(
            {
                "number": number,
                "time": datetime.fromisoformat(entry.time).astimezone(UTC),
                "severity": "warning" if entry.action.startswith("failed") else "notice",
                "event": "HISTORY",
                "text": f"{who} ran `{entry.command}`, which {entry.action}{changes}",
                "run": None,
                "configuration": entry.configuration,
                "gateway": entry.gateway or "",
            }
        )
    return events, warnings


def merged(sources: Iterable[list[Event]]) -> list[Event]:
    """In order of time. Each source keeps its own order, whatever its clock has done, and an event
    without a time follows the one before it."""
    keyed = []
    for events in sources:
        latest = _NEVER
        for event in events:
            latest = max(latest, event["time"] or _NEVER)
            keyed.append((latest, event))
    return [event for _, event in sorted(keyed, key=lambda pair: pair[0])]


def local_time(event: Event) -> str | None:
    time: datetime | None = event["time"]
    return time.astimezone().isoformat(" ", "seconds") if time else None
