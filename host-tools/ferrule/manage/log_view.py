"""`ferrule log`: the timeline of a gateway or a site, as text, JSON or CSV."""

import contextlib
import json
import sys
import time
from pathlib import Path

from ferrule import spreadsheet, terminal
from ferrule.manage import log, target
from ferrule.manage.channel import Channel
from ferrule.manage.target import Access

_FOLLOW_SECONDS = 1
_COLUMNS = ("time", "gateway", "severity", "event", "text", "configuration", "run", "number")
_TEXT_MAX = 600  # of a line for the terminal; `ferrule init` lists every file


def show(path: Path, access: Access, form: str, *, follow: bool) -> bool:
    """Whether every gateway answered."""
    files, is_site = target.files_of(path, access), path.is_dir()
    width = max(len(file.stem) for file in files) if is_site else 0
    readers = {file: log.Reader() for file in files}
    channels: dict[Path, Channel] = {}
    silent: set[Path] | None = None  # as of the last round
    entries_shown = 0

    def news(file: Path) -> list[log.Event]:
        if file not in channels:
            channels[file] = stack.enter_context(target.connect(file, access))
        events = readers[file].news(channels[file])
        if lost := readers[file].lost:
            terminal.warn([f"{file.stem}: {lost:,} older events have given way to newer ones"])
        return [event | {"gateway": file.stem} for event in events]

    with contextlib.ExitStack() as stack:
        while True:
            answers, errors = target.at_once(files, news)
            if errors and not is_site and silent is None:
                raise errors[path]
            entries, warnings = log.of_history(path) if is_site else ([], [])
            if silent is None:
                terminal.warn(warnings)
                if form == "csv":
                    _write_csv(spreadsheet.MARK + spreadsheet.text([_COLUMNS]))
            for event in log.merged([entries[entries_shown:], *answers.values()]):
                _show_event(event | {"time": log.local_time(event)}, form, width)
            terminal.warn(
                str(error) for file, error in errors.items() if file not in (silent or ())
            )
            silent, entries_shown = set(errors), len(entries)
            if not follow:
                return not errors
            time.sleep(_FOLLOW_SECONDS)


def _write_csv(text: str) -> None:
    sys.stdout.buffer.write(text.encode(errors="replace"))
    sys.stdout.flush()


def _show_event(event: log.Event, form: str, name_width: int) -> None:
    if form == "csv":
        _write_csv(spreadsheet.text([[event[column] for column in _COLUMNS]]))
    elif form == "json":
        if not name_width:
            del event["gateway"]
        print(json.dumps(event), flush=True)
    else:
        style = "" if event["severity"] == "notice" else "yellow"
        name = f"{event['gateway']:<{name_width}}  " if name_width else ""
        when = (event["time"] or "time unknown")[:19]
        text = event["text"]
        if len(text) > _TEXT_MAX:
            text = f"{text[:_TEXT_MAX]}... (--json has all)"
        terminal.say(f"{when:<19}  {name}{event['severity']:<8}  {text}", style)
