"""The table that a verification prints, and the files that it leaves."""

import dataclasses
import json
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from ferrule import files, terminal
from ferrule.report import provenance, templates
from ferrule.verify.scenario import Result

_JSON, _JUNIT, _HTML = "verify.json", "junit.xml", "report.html"
NAMES = (_JSON, _JUNIT, _HTML)
_SUBJECTS = {
    "stm32": "two emulated STM32 gateways",
    "linux": "two Linux gateways",
    "installed": "two installed gateways",
    "cable": "a plain cable, without gateways",
}


@dataclass(frozen=True)
class Report:
    target: str
    basis: str
    suite: str | None
    results: list[Result]
    not_run: dict[str, str]  # the reason, by scenario
    board: str | None = None
    date: str = dataclasses.field(default_factory=provenance.date)

    @property
    def versions(self) -> dict[str, str]:
        return provenance.versions(self.target)

    @property
    def subject(self) -> str:
        parts = _SUBJECTS[self.target], self.suite, self.board and f"{self.board} board"
        return ", ".join(filter(None, parts))

    @property
    def failed(self) -> list[Result]:
        return [result for result in self.results if not result.passed]


def write(folder: Path, report: Report) -> None:
    listed = [dataclasses.asdict(result) for result in report.results]
    files.replace(folder / _JSON, (json.dumps(listed, indent=2) + "\n").encode())
    files.replace(folder / _JUNIT, _junit(report))
    files.replace(folder / _HTML, _html(report).encode())


def show(report: Report, folder: Path) -> None:
    terminal.say(f"Through {report.subject}; times are {report.basis}")
    terminal.say("")
    terminal.table(
        ["scenario", "result", "counted", "remarks"],
        [
            [each.name, "passed" if each.passed else "FAILED", _counted(each), _remarks(each)]
            for each in report.results
        ],
    )
    terminal.say("")
    if report.failed:
        terminal.say(f"FAILED: {len(report.failed)} of {len(report.results)}.", "bold red")
    else:
        terminal.say(f"Passed: {len(report.results)} of {len(report.results)}.", "green")
    if report.not_run:
        terminal.say(f"Not run here: {len(report.not_run)}; the report says which, and why.")
    terminal.say(f"Report: {folder / _HTML}")


def _counted(result: Result) -> str:
    if result.counters is None:
        return "-"
    risen = {name: count for name, count in result.counters.items() if count} or result.counters
    return ", ".join(f"{name} +{count:,}" for name, count in risen.items())


def _remarks(result: Result) -> str:
    return "; ".join(result.problems) or result.note


def _junit(report: Report) -> bytes:
    root = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(
        root,
        "testsuite",
        name=f"ferrule verify: {report.subject}",
        tests=str(len(report.results) + len(report.not_run)),
        failures=str(len(report.failed)),
        errors="0",
        timestamp=report.date[:19].replace(" ", "T"),
        skipped=str(len(report.not_run)),
    )

    def add_case(name: str, seconds: float) -> ElementTree.Element:
        group = f"verify.{report.target}"
        return ElementTree.SubElement(
            suite, "testcase", classname=group, name=name, time=f"{seconds}"
        )

    for result in report.results:
        case = add_case(result.name, result.seconds)
        if not result.passed:
            failure = ElementTree.SubElement(case, "failure", message=_remarks(result))
            failure.text = f"{result.disturbance}. Expected: {result.expected}."
    for name, reason in report.not_run.items():
        ElementTree.SubElement(add_case(name, 0), "skipped", message=reason)
    ElementTree.indent(root)
    document: bytes = ElementTree.tostring(root, "utf-8", xml_declaration=True)
    return document + b"\n"


def _html(report: Report) -> str:
    groups: dict[str, list[Result]] = {}
    for result in report.results:
        groups.setdefault(result.name.split("-")[0], []).append(result)
    environment = templates.environment("ferrule.verify")
    environment.filters.update(counted=_counted)
    page = environment.get_template("report.html.j2")
    return page.render(report=report, groups=groups)
