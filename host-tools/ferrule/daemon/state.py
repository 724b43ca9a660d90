"""What a Linux gateway was given over the network, and how that goes with its own file.

docs/protocol.md has the format. The file is never rewritten, so its comments stay and it may be
read-only. Its key and its other settings count apart: editing a setting does not undo a rotation.
"""

import base64
import contextlib
import hashlib
import json
import os
import threading
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

from ferrule import files
from ferrule.config import binary, binary_reader, keys, slot_notes, toml_reader
from ferrule.config.model import Config, Entry
from ferrule.daemon import merge
from ferrule.errors import BadInput

_FORMAT = 1
_SERVICES = Path("/var/lib/ferrule")  # holds each systemd service's StateDirectory


@dataclass(frozen=True)
class Record:
    """A slot, and the file as it was when that was made."""

    slot: bytes
    file_key: str
    file_digest: str
    file_config: bytes | None  # the first release did not keep it


@dataclass(frozen=True)
class Start:
    record: Record
    needs_keeping: bool = False
    """The slot has a key, settings or notes that the file lacks."""
    differs_from_file: bool = False
    conflict: str | None = None
    """Why the slot is not all that the file's edit asks for."""


def _home_folder() -> Path:
    home = Path(os.environ.get("XDG_STATE_HOME", ""))
    return (home if home.is_absolute() else Path(os.path.expanduser("~/.local/state"))) / "ferrule"


def path_of(file: Path) -> Path:
    """Root uses the folder that the service would, so that a gateway can move to that."""
    if service := os.environ.get("STATE_DIRECTORY", "").partition(":")[0]:
        folder = Path(service)
    elif os.access(_SERVICES.parent, os.W_OK) and "XDG_STATE_HOME" not in os.environ:
        folder = _SERVICES / file.stem
    else:
        folder = _home_folder()
    return folder / f"{hashlib.sha256(os.fsencode(os.path.realpath(file))).hexdigest()[:16]}.json"


def _config_of(compiled: bytes) -> Config:
    return binary_reader.config_of(binary.records_of(compiled))


class State:
    def __init__(self, file: Path) -> None:
        self._file, self.path = file, path_of(file)
        self._record: Record | None = None
        self._next: Start | None = None
        self._lock = threading.Lock()
        self.in_use = False
        """Whether the gateway runs anything from here."""

    def claim(self, entry: Entry) -> None:
        """Takes over what this gateway stored while its file had another path, or another user."""
        folder = self.path.parent
        if folder.parent == _SERVICES and folder.is_dir() and os.geteuid() == 0:
            os.chown(folder, 0, 0)  # systemd gives it back, with its files
        others = [*folder.glob("*.json")]
        others += [] if "STATE_DIRECTORY" in os.environ else _home_folder().glob("*.json")
        for path in [] if os.path.lexists(self.path) else others:
            try:
                record = self._read(path)
            except BadInput:
                continue  # it may be another gateway's
            if record and _is_of(entry, record):
                self._write(record)
                _move_aside(path)
                return

    def open_journal(self) -> IO[bytes]:
        """The daemon reads and writes it."""
        path = self.path.with_suffix(".journal")
        files.make_folder(path.parent, contextlib.ExitStack())
        try:
            journal = open(os.open(path, os.O_RDWR | os.O_CREAT, 0o600), "r+b")  # noqa: SIM115
        except OSError as error:
            raise files.problem(path, "open it", error) from None
        files.flush(path.parent)
        return journal

    def choose(self, entry: Entry, *, file_wins: bool = False) -> Start:
        """With `file_wins`, the file overrules all but removals, since its user has seen how."""
        compiled = binary.compile_config(entry.config)
        now = Record(
            b"", keys.format_public(entry.public_key), binary.digest(compiled).hex(), compiled
        )
        kept = self._read(self.path)
        if kept is None or (entry.key and _is_of_another_site(entry, kept)):
            if entry.key is None:
                raise self._no_key()
            return Start(replace(now, slot=binary.pack_slot(entry.key, compiled)))
        kept_key, kept_config = binary.unpack_slot(kept.slot)
        if entry.key is None and keys.public_bytes(kept_key) not in entry.public_keys:
            raise self._no_key()
        key = kept_key if entry.key is None or now.file_key == kept.file_key else entry.key
        running = merge.consistent(slot_notes.settled(kept.slot))
        unedited = now.file_digest == kept.file_digest
        if unedited and key is kept_key and not file_wins:
            differs = kept_config != compiled or running != _config_of(compiled)
            return Start(
                replace(now, slot=kept.slot), needs_keeping=True, differs_from_file=differs
            )

        before = compiled if unedited else kept.file_config
        base, edited = _config_of(before) if before else None, _config_of(compiled)
        if file_wins:
            merged = merge.Merged(edited)
            self._refuse_removed_keys(edited, merge.removed_keys(base or edited, running))
        else:
            merged = merge.merge(base, edited, running)
        chosen = binary.compile_config(merged.config)
        notes = slot_notes.of_conversions(kept.slot)
        slot = binary.pack_slot(key, chosen) + notes
        if merged.conflicts:
            record = replace(kept, slot=slot, file_key=now.file_key)
            return Start(record, True, True, self._conflict(merged.conflicts))
        has_own_key = entry.key is None or keys.public_bytes(key) != entry.public_key
        differs = chosen != compiled
        return Start(replace(now, slot=slot), has_own_key or differs or bool(notes), differs)

    def starting(self, start: Start) -> None:
        """Before the daemon gets it, since that may then call keep() before we call started()."""
        self._next = start

    def started(self) -> None:
        """What the file has overruled must not come back if the file is changed back."""
        with self._lock:
            if (start := self._next) is None:
                return
            self._record, self._next, self.in_use = start.record, None, start.needs_keeping
            if not start.needs_keeping:
                _move_aside(self.path)
            elif start.record != self._read(self.path):
                self._write(start.record)

    def keep(self, slot: bytes) -> None:
        """On disk when it returns. A power cut leaves the old contents or the new."""
        _, compiled = binary.unpack_slot(slot)
        with self._lock:
            if self._next and compiled == binary.unpack_slot(self._next.record.slot)[1]:
                self._record, self._next = self._next.record, None
            assert self._record
            self._record = replace(self._record, slot=slot)
            # The administrator's folder may be the very one that this gateway runs from.
            with contextlib.suppress(BadInput):
                if binary.compile_config(toml_reader.read(self._file).config) == compiled:
                    digest = binary.digest(compiled).hex()
                    self._record = replace(self._record, file_digest=digest, file_config=compiled)
            self._write(self._record)

    def _write(self, record: Record) -> None:
        fields = {
            "format": _FORMAT,
            "file": os.path.realpath(self._file),
            "file_key": record.file_key,
            "file_digest": record.file_digest,
            "file_config": record.file_config and base64.b64encode(record.file_config).decode(),
            "slot": base64.b64encode(record.slot).decode(),
        }
        files.make_folder(self.path.parent, contextlib.ExitStack())
        files.replace(self.path, json.dumps(fields, indent=2).encode(), secret=True, durable=True)
        self.in_use = True

    def _read(self, path: Path) -> Record | None:
        """To ignore a damaged one could let a removed peer back in."""
        if not os.path.lexists(path):
            return None
        try:
            fields = json.loads(files.read_bytes(path))
            slot = base64.b64decode(fields["slot"], validate=True)
            before = base64.b64decode(fields.get("file_config") or "", validate=True)
            binary.unpack_slot(slot)
            is_whole = not before or binary.digest(before).hex() == fields["file_digest"]
            if fields["format"] != _FORMAT or not is_whole:
                raise ValueError
            return Record(slot, fields["file_key"], fields["file_digest"], before or None)
        except (ValueError, KeyError, TypeError):
            raise BadInput(
                f"{path}, with what was applied over the network, is damaged or from a newer "
                f"release; to run {self._file} as it is, move that away"
            ) from None

    def _refuse_removed_keys(self, config: Config, removed: set[bytes]) -> None:
        if names := merge.holders(config, removed):
            raise BadInput(
                f"{self._file} has keys of {', '.join(names)} that were removed over the network; "
                "bring it up to date. To let one in again, leave it out for one reload first"
            )

    def _conflict(self, conflicts: list[str]) -> str:
        return (
            f"{self._file} and a change over the network disagree on "
            f"{', '.join(dict.fromkeys(conflicts))}; undo that edit, or let the file win with "
            "`ferrule apply` on this machine"
        )

    def _no_key(self) -> BadInput:
        return BadInput(
            f"{self._file}: has a public_key whose private key is not on this machine; "
            "`ferrule replace` gives it a key file"
        )


def _is_of(entry: Entry, record: Record) -> bool:
    """A gateway keeps its address when its key is replaced."""
    key, compiled = binary.unpack_slot(record.slot)
    known_keys = {record.file_key, keys.format_public(keys.public_bytes(key))}
    return keys.format_public(entry.public_key) in known_keys or any(
        _config_of(each).address == entry.config.address
        for each in filter(None, (compiled, record.file_config))
    )


def _is_of_another_site(entry: Entry, record: Record) -> bool:
    shared = merge.keys_of(entry.config) & merge.keys_of(slot_notes.settled(record.slot))
    return not shared and not _is_of(entry, record)


def _move_aside(path: Path) -> None:
    try:
        if os.path.lexists(path):
            path.replace(path.with_suffix(".old"))
    except OSError as error:
        raise files.problem(path, "move it aside", error) from None
