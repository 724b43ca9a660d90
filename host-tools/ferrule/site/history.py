"""A site's history: who changed what, and when. docs/protocol.md has the format."""

import difflib
import getpass
import json
import os
import re
import socket
import sys
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from datetime import datetime
from pathlib import Path

from ferrule import files, terminal
from ferrule.errors import BadInput

NAME = "history.jsonl"

_FORMAT = 1
_SIZE_MAX = 256 << 20
_SECRET = re.compile(r"""^([^#]*snmp_community["']?\s*=).*""")


@dataclass(frozen=True)
class Entry:
    time: str
    user: str
    command: str
    action: str  # "edited" for the folder's files; otherwise what was done to a gateway
    changes: list[str]
    gateway: str | None = None
    key: str | None = None  # the administrator's, by its name
    configuration: str | None = None
    format: int = _FORMAT


def line(
    action: str,
    changes: Iterable[str],
    gateway: str | None = None,
    key: str | None = None,
    configuration: str | None = None,
) -> bytes:
    """An entry for what this command is doing now."""
    now = datetime.now().astimezone().isoformat(timespec="milliseconds")
    command = " ".join(map(terminal.quoted, ["ferrule", *sys.argv[1:]]))
    entry = Entry(now, _user(), command, action, list(changes), gateway, key, configuration)
    return json.dumps(asdict(entry)).encode() + b"\n"


def _user() -> str:
    try:
        name = os.environ.get("SUDO_USER") or getpass.getuser()
    except (KeyError, OSError, ImportError):
        name = "unknown"
    return f"{name}@{socket.gethostname()}"


def difference(name: str, old: str, new: str) -> Iterator[str]:
    """The lines of a configuration that go and come, each under its table."""
    before, after = old.splitlines(), new.splitlines()
    matcher = difflib.SequenceMatcher(None, before, after, autojunk=False)
    for tag, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        for sign, lines, span in (
            ("-", before, range(old_start, old_end)),
            ("+", after, range(new_start, new_end)),
        ):
            for index in span if tag != "equal" else ():
                if (text := lines[index].strip()) and not text.startswith("#"):
                    hidden = _SECRET.sub(r"\1 (not shown)", text)
                    yield f"{name}{_table_at(lines, index)}: {sign} {hidden}"


def _table_at(lines: list[str], index: int) -> str:
    for start in range(index, -1, -1):
        if kind := re.match(r"\s*\[\[\s*(\w+)", lines[start]):
            names = (re.match(r"""\s*name\s*=\s*["'](.*?)["']""", each) for each in lines[start:])
            return f", {kind[1]} {next((name[1] for name in names if name), '')}"
    return ""


def append(folder: Path, entry: bytes) -> None:
    """On disk when it returns. Repeating it adds nothing, and a torn line spoils no other."""
    path = folder / NAME
    try:
        with path.open("a+b") as stream:
            stream.seek(max(stream.seek(0, os.SEEK_END) - len(entry), 0))
            if (tail := stream.read()) != entry:
                stream.write(b"\n" * (tail[-1:] not in (b"", b"\n")) + entry)
                stream.flush()
                os.fsync(stream.fileno())
    except OSError as error:
        raise files.problem(path, "add to it", error) from None


def note(folder: Path, entry: bytes) -> None:
    """For what has been done to a gateway already, and so cannot fail any more."""
    try:
        append(folder, entry)
    except BadInput as error:
        terminal.warn([f"the site's history lacks this change: {error}"])


def read(folder: Path) -> tuple[list[Entry], list[str]]:
    """The entries, and a warning if some lines are none."""
    path = folder / NAME
    text = files.read_text(path, _SIZE_MAX) if os.path.lexists(path) else ""
    entries, bad = [], []
    for number, each in enumerate(text.split("\n"), 1):
        try:
            entries += [_entry(each)] if each.strip() else []
        except (ValueError, TypeError, KeyError, RecursionError):
            bad.append(number)
    more = f" and {len(bad) - 1} more" * (len(bad) > 1)
    return entries, [
        f"{path}: left out line {first}{more}, damaged or from a newer release" for first in bad[:1]
    ]


def _entry(text: str) -> Entry:
    fields = json.loads(text)
    entry = Entry(**{name: fields[name] for name in Entry.__dataclass_fields__})
    words = [entry.user, entry.command, entry.action, entry.gateway or "", *entry.changes]
    if entry.format != _FORMAT or not all(isinstance(each, str) for each in words):
        raise ValueError
    datetime.fromisoformat(entry.time)
    return entry
