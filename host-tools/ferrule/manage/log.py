"""`ferrule log`: a gateway's event log."""

import json
import time
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

from ferrule import terminal
from ferrule.manage.channel import Channel, NoAnswer, Request

_SEVERITIES = ("emergency", "alert", "critical", "error", "warning", "notice", "info", "debug")
_FOLLOW_SECONDS = 1

Event = dict[str, Any]


class Reader:
    """A gateway has no clock of the day, so an event's time is ours less its age."""

    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._next = self._uptime = 0

    def news(self) -> Iterator[Event]:
        while True:
            following, uptime, page = self._channel.page(Request.LOG, self._next)
            restarted, self._uptime = uptime < self._uptime, uptime
            if restarted:
                self._next = 0
                continue
            if not page:
                return
            yield from self._events(page)
            self._next = following

    def _events(self, page: bytes) -> list[Event]:
        now = datetime.now().astimezone()
        try:
            events = [json.loads(line) for line in page.decode(errors="replace").split("\n")[:-1]]
            for event in events:
                event["time"] = (now - timedelta(seconds=event.pop("age"))).isoformat(
                    " ", "seconds"
                )
                event["severity"] = _SEVERITIES[event["severity"]]
            if lost := events[0]["number"] - self._next:
                terminal.warn([f"{lost:,} older events have given way to newer ones"])
        except (ValueError, LookupError, TypeError):
            raise self._channel.garbled() from None
        return events


def show(channel: Channel, *, as_json: bool, follow: bool) -> None:
    reader = Reader(channel)
    answered = silent = False
    while True:
        try:
            for event in reader.news():
                _show_event(event, as_json=as_json)
            answered, silent = True, False
        except NoAnswer as error:
            if not answered:
                raise
            terminal.warn([] if silent else [str(error)])
            silent = True
        if not follow:
            return
        time.sleep(_FOLLOW_SECONDS)


def _show_event(event: Event, *, as_json: bool) -> None:
    if as_json:
        print(json.dumps(event), flush=True)
    else:
        style = "" if event["severity"] == "notice" else "yellow"
        terminal.say(f"{event['time'][:19]}  {event['severity']:<8}  {event['text']}", style)
