"""What a replay through a site found, and the forms in which it is shown."""

import dataclasses
import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ferrule import terminal
from ferrule.replay import outputs
from ferrule.replay.site.play import Outcome
from ferrule.replay.site.routes import Route, Routes
from ferrule.report import provenance, templates
from ferrule.testbed import Port
from ferrule.wire import capture
from ferrule.wire.flows import Flow

_FORMAT = 1
_ROWS_MAX = 30


@dataclass(frozen=True)
class Row:
    source: str
    destination: str
    service: str
    frames: int
    first_frame: int
    reason: str
    gateway: str | None = None
    rule: str | None = None


@dataclass(frozen=True)
class Report:
    format: int
    site: str
    capture: str
    capture_sha256: str | None
    target: str
    board: str | None
    passed: bool
    timing_judged: bool
    sent: int
    delivered: int
    lost: int
    dropped: list[Row]
    not_judged: list[Row]
    warnings: list[str]
    versions: dict[str, str]
    date: str = dataclasses.field(default_factory=provenance.date)

    @property
    def verdict(self) -> str:
        if self.passed:
            return (
                f"Passed for content only: the site delivered all {self.sent:,} frames that were "
                "sent. Timing was not judged, since its links ran one at a time."
            )
        return f"FAILED: the site drops {len(self.dropped):,} flow{'s' * (len(self.dropped) > 1)}."


def summarise(
    names: tuple[str, str, str | None],
    target: str,
    board: str | None,
    routes: Routes,
    outcomes: Mapping[Route, Outcome],
    warnings: list[str],
) -> Report:
    """`names` are the site's, the capture's, and the capture's hash."""

    def row(flow: Flow, reason: str, outcome: Outcome | None = None) -> Row:
        packets = routes.packets[flow]
        ends = flow.source.hex(":"), flow.destination.hex(":"), flow.service.label
        if outcome is None:
            return Row(*ends, len(packets), packets[0].number, reason)
        frames = len(packets) if len(outcome.lost) == outcome.sent else len(outcome.lost)
        return Row(*ends, frames, outcome.lost[0].number, reason, outcome.gateway, outcome.rule)

    dropped = [row(r.flow, _cause(r, each), each) for r, each in outcomes.items() if each.lost]
    dropped += [
        row(route.flow, f"{route.entry.gateway} and {route.exit.gateway} are not peers")
        for route in routes.unlinked
    ]
    dropped.sort(key=lambda each: each.first_frame)
    sent = sum(each.sent for each in outcomes.values())
    lost = sum(len(each.lost) for each in outcomes.values())
    others = [row(flow, reason) for flow, reason in routes.not_judged.items()]
    outcome = not dropped, False, sent, sent - lost, lost
    versions = provenance.versions(target)
    site, capture, digest = names
    heading = _FORMAT, site, capture, digest, target, board
    return Report(*heading, *outcome, dropped, others, warnings, versions)


def _cause(route: Route, outcome: Outcome) -> str:
    if outcome.rule:
        text = f"the rule {outcome.rule} of {outcome.gateway}"
    elif outcome.counter:
        text = f"{outcome.counter} at {outcome.gateway}"
    else:
        text = f"it did not come out of {route.exit.gateway}"
    if route.entry.port is Port.NETWORK:
        return f"{text}; its sender is pinned to no gateway"
    return (
        f"{text}; its receiver is pinned to no gateway" if route.exit.port is Port.NETWORK else text
    )


def write(
    folder: Path,
    report: Report,
    labels: Mapping[str, str],
    routes: Routes,
    outcomes: Mapping[Route, Outcome],
) -> None:
    lost = {packet for outcome in outcomes.values() for packet in outcome.lost}
    lost |= {routes.packets[route.flow][0] for route in routes.unlinked}
    frames = ((p.time_ns or 0, p.data) for p in sorted(lost, key=lambda packet: packet.number))
    page = templates.environment("ferrule.replay.site").get_template("site.html.j2")
    contents = {
        outputs.DROPPED: capture.encode(frames),
        outputs.JSON: (json.dumps(dataclasses.asdict(report), indent=2) + "\n").encode(),
        outputs.HTML: page.render(report=report, labels=labels).encode(),
    }
    outputs.replace(folder, contents)


def show(report: Report, labels: Mapping[str, str], page: Path) -> None:
    kind = f"emulated {report.board} boards" if report.board else "Linux gateways"
    terminal.say(f"{report.capture} through the site {report.site}, on {kind}")
    terminal.say("")
    rows = [
        [
            *(labels.get(end, end) for end in (r.source, r.destination)),
            r.service,
            f"{r.frames:,}",
            r.reason,
        ]
        for r in report.dropped[:_ROWS_MAX]
    ]
    if rows:
        terminal.table(["dropped: from", "to", "what", "frames", "by"], rows)
        if more := len(report.dropped[_ROWS_MAX:]):
            terminal.say(f"and {more:,} more, which the report lists")
        terminal.say("")
    terminal.say(report.verdict, "green" if report.passed else "bold red")
    for reason in dict.fromkeys(row.reason for row in report.not_judged):
        count = sum(row.frames for row in report.not_judged if row.reason == reason)
        terminal.say(f"Not sent, where {reason}: {count:,} frame{'s' * (count > 1)}.")
    terminal.say(f"Report: {page}")
