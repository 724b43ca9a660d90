"""What `ferrule replay` prints."""

from pathlib import Path

from ferrule import terminal
from ferrule.manage.status import HARMLESS_DROPS
from ferrule.replay.summary import Report, TrafficClass

_PROBLEMS_SHOWN = 5


def replayed(report: Report, page: Path) -> None:
    source = report.capture.name or "Generated traffic"
    if report.basis == "emulated":
        terminal.say(
            f"{source} through two emulated {report.target} gateways, {report.suite}, "
            f"{report.board} board"
        )
    else:
        suite = f", {report.suite}" if report.suite else ""
        terminal.say(f"{source} through two {report.target} gateways{suite}; times are measured")
    rows = [_row(name, row) for name, row in report.classes.items()] + [_row("all", report)]
    terminal.say("")
    terminal.table(["class", "sent", "delivered", "p50 us", "p99 us", "max us"], rows, numbers=True)
    terminal.say("")
    terminal.say(verdict(report), "green" if report.passed else "bold red")
    if line := headline(report):
        terminal.say(line)
    for problem in report.problems[:_PROBLEMS_SHOWN]:
        terminal.say(f"  {problem}")
    if more := len(report.problems[_PROBLEMS_SHOWN:]):
        terminal.say(f"  and {more:,} more, which the report lists")
    for line in _remarks(report):
        terminal.say(line)
    terminal.say(f"Report: {page}")


def verdict(report: Report) -> str:
    delivered = f"all {report.sent:,} frames were delivered unaltered"
    if report.passed and report.timing_judged:
        return f"Passed: {delivered}, and in time for every watchdog."
    if report.passed:
        why = "--hold-back changes it" if report.basis == "emulated" else "it is this machine's"
        return f"Passed for content only: {delivered}. Timing was not judged, since {why}."
    faults = f"{report.lost:,} lost, {report.altered:,} altered, {report.unexpected:,} unexpected"
    if late := sum(stream.stretched for stream in report.cyclic_streams):
        faults += f"; {late:,} cyclic stream{'s' * (late != 1)} stretched past the watchdog"
    return f"FAILED: {faults}."


def headline(report: Report) -> str | None:
    """What the gateways do to cyclic IO, if there was any."""
    delay = report.classes["cyclic"].latency_us if "cyclic" in report.classes else None
    if not delay or delay.max is None:
        return None
    text = (
        f"Cyclic frames were delayed by {delay.p50:,.1f} us, and by {delay.max:,.1f} us at worst "
        f"({report.basis})."
    )
    stream = report.tightest
    if not report.timing_judged or not stream or stream.margin_us is None:
        return text
    watchdog = f"The tightest watchdog, of {(stream.watchdog_us or 0) / 1000:,.3f} ms,"
    margin = f"{abs(stream.margin_us) / 1000:,.3f} ms"
    fate = f"had {margin} to spare" if stream.margin_us >= 0 else f"was overrun by {margin}"
    return f"{text} {watchdog} {fate}."


def _row(name: str, row: Report | TrafficClass) -> list[str]:
    times = (row.latency_us.p50, row.latency_us.p99, row.latency_us.max)
    counts = [name, f"{row.sent:,}", f"{row.delivered:,}"]
    return counts + ["-" if time is None else f"{time:,.1f}" for time in times]


def counted(drop: str, count: int) -> str:
    return f"{drop} {count:,}" + " (harmless)" * (drop in HARMLESS_DROPS)


def _remarks(report: Report) -> list[str]:
    lines = []
    if report.capture.bad_length:
        lines.append(f"Not sent, for an impossible length: {report.capture.bad_length:,}.")
    if report.pacing.held_back:
        longest = f"{report.pacing.held_back_max_us / 1000:,.3f} ms"
        lines.append(
            f"Held back against overload: {report.pacing.held_back:,}, by up to {longest}."
        )
    for side, counters in report.gateways.items():
        if drops := [counted(name, count) for name, count in counters.drops.items() if count]:
            lines.append(f"Gateway {side} dropped: {', '.join(drops)}.")
    if report.footprint.flash is None or report.footprint.ram is None:
        return lines
    flash, ram = report.footprint.flash / 1024, report.footprint.ram / 1024
    if report.footprint.frame_buffers is None:
        return [*lines, f"Daemon: {flash:.1f} KB of program, {ram / 1024:.1f} MB of RAM."]
    frames = report.footprint.frame_buffers / 1024
    kinds = f"{frames:.1f} for frames and {ram - frames:.1f} for the rest"
    return [*lines, f"Firmware: {flash:.1f} KB of flash, {ram:.1f} KB of RAM: {kinds}."]
