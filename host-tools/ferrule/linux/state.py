"""What a Linux gateway was given over the network, kept until its own file changes.

docs/formats.md has the format. The file is never rewritten, so its comments stay and it may be
read-only. Its key and its other settings count apart: editing a setting does not undo a rotation.
"""

import base64
import contextlib
import hashlib
import json
import os
from dataclasses import dataclass
from pathlib import Path

from ferrule import binary, files, keys
from ferrule.config import Entry
from ferrule.errors import BadInput

_FORMAT = 1


@dataclass(frozen=True)
class Start:
    """What to run, and the file as it was."""

    slot: bytes
    file_key: str
    file_digest: str
    has_kept_key: bool
    has_kept_config: bool


def path_of(file: Path) -> Path:
    """In the service's StateDirectory, or else by the XDG Base Directory Specification."""
    home = Path(os.environ.get("XDG_STATE_HOME", ""))
    home = home if home.is_absolute() else Path(os.path.expanduser("~/.local/state"))
    folder = Path(os.environ.get("STATE_DIRECTORY", "").partition(":")[0] or home / "ferrule")
    digest = hashlib.sha256(os.fsencode(os.path.realpath(file))).hexdigest()[:16]
    return folder / f"{digest}.json"


class State:
    def __init__(self, file: Path) -> None:
        self._file, self.path = file, path_of(file)
        self._start: Start | None = None
        self.in_use = False
        """Whether the gateway runs anything from here."""

    def choose(self, entry: Entry, *, file_wins: bool = False) -> Start:
        compiled = binary.compile_config(entry.config)
        file_key, file_digest = keys.format_public(entry.public_key), binary.digest(compiled).hex()
        kept = self._read()
        if kept is None:
            if entry.key is None:
                raise self._no_key()
            return Start(binary.pack_slot(entry.key, compiled), file_key, file_digest, False, False)
        slot, kept_key, (old_key, old_digest) = kept
        if entry.key is None and keys.public_bytes(kept_key) not in (
            entry.public_key,
            entry.next_public_key,
        ):
            raise self._no_key()
        key = kept_key if entry.key is None or file_key == old_key else entry.key
        if key is kept_key and file_digest == old_digest and not file_wins:
            return Start(slot, file_key, file_digest, True, True)
        is_ours = entry.key is None or keys.public_bytes(key) != entry.public_key
        return Start(binary.pack_slot(key, compiled), file_key, file_digest, is_ours, False)

    def started(self, start: Start) -> None:
        """What the file has overruled must not come back if the file is changed back."""
        self._start = start
        self.in_use = start.has_kept_config or start.has_kept_key
        if start.has_kept_key and not start.has_kept_config:
            self.keep(start.slot)
        elif not self.in_use and os.path.lexists(self.path):
            try:
                self.path.replace(self.path.with_suffix(".old"))
            except OSError as error:
                raise files.problem(self.path, "move it aside", error) from None

    def keep(self, slot: bytes) -> None:
        """On disk when it returns. A power cut leaves the old contents or the new."""
        assert self._start
        record = {
            "format": _FORMAT,
            "file": os.path.realpath(self._file),
            "file_key": self._start.file_key,
            "file_digest": self._start.file_digest,
            "slot": base64.b64encode(slot).decode(),
        }
        files.make_folder(self.path.parent, contextlib.ExitStack())
        files.replace(self.path, json.dumps(record, indent=2).encode(), secret=True, durable=True)
        self.in_use = True

    def _read(self) -> tuple[bytes, keys.PrivateKey, tuple[str, str]] | None:
        """To ignore a damaged one could let a removed peer back in."""
        if not os.path.lexists(self.path):
            return None
        try:
            record = json.loads(files.read_bytes(self.path))
            if record["format"] != _FORMAT:
                raise ValueError
            slot = base64.b64decode(record["slot"], validate=True)
            return slot, binary.unpack_slot(slot)[0], (record["file_key"], record["file_digest"])
        except (ValueError, KeyError, TypeError):
            raise BadInput(
                f"{self.path}, with what was applied over the network, is damaged or from a newer "
                f"release; to run {self._file} as it is, move that away"
            ) from None

    def _no_key(self) -> BadInput:
        return BadInput(
            f"{self._file}: has a public_key whose private key is not on this machine; "
            "`ferrule replace` gives it a key file"
        )
