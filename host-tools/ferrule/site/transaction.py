"""Changes to a folder that happen whole or not at all, whatever ends the command.

New contents are written to a draft folder, with a journal. Renaming that folder commits the change.
The journal's steps are renames that can be repeated, so whoever takes the lock next finishes a
committed change, and discards a draft. docs/protocol.md has the format.
"""

import contextlib
import hashlib
import itertools
import json
import os
import shutil
import time
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path

from ferrule import files, lock, terminal
from ferrule.errors import BadInput
from ferrule.site import history

_FORMAT = 1
_DRAFT, _COMMITTED = ".ferrule-draft", ".ferrule-change"
_JOURNAL = "journal.json"
_RETIRED = "retired"
_PAUSE_SECONDS = 0.01

_held: set[str] = set()


@dataclass
class _Journal:
    """Every name is that of a file in the folder itself."""

    home: str  # under retired/
    retire: list[str] = field(default_factory=list)
    rename: dict[str, str] = field(default_factory=dict)
    write: dict[str, str | None] = field(default_factory=dict)  # the digest of what it replaces
    entry: str = ""  # for the history
    format: int = _FORMAT


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    """No other command changes the folder meanwhile, and none has left it half changed."""
    real = os.path.realpath(folder)
    if real in _held:
        yield
        return
    with _awaited(folder):
        _recover(folder)
        _held.add(real)
        try:
            yield
        finally:
            _held.discard(real)


def settle(folder: Path) -> None:
    """For a command that only reads. It waits for a change, but not for the rest of a command."""
    while os.path.lexists(folder / _COMMITTED) or os.path.lexists(folder / _DRAFT):
        with lock.attempt(folder) as taken:
            if taken:
                _recover(folder)
                return
        if not os.path.lexists(folder / _COMMITTED):
            return
        time.sleep(_PAUSE_SECONDS)


class Transaction:
    """Collects steps, for commit() under the lock. Files that are moved aside go under `label`."""

    def __init__(self, folder: Path, label: str) -> None:
        self._folder = folder
        homes = (f"{label}-{number}" for number in itertools.count(1))
        self._journal = _Journal(next(h for h in homes if not os.path.lexists(self._home(h))))
        self._contents: dict[str, tuple[bytes, bool]] = {}
        self._edits: list[str] = []

    @property
    def retired(self) -> dict[Path, Path]:
        home = self._home(self._journal.home)
        return {self._folder / name: home / name for name in self._journal.retire}

    def retire(self, path: Path) -> None:
        """Moves a file aside, if it exists. No key is ever destroyed."""
        if os.path.lexists(path) and path.name not in self._journal.retire:
            self._journal.retire.append(path.name)

    def create(self, path: Path, data: bytes, *, secret: bool) -> None:
        self.retire(path)
        self._journal.write[path.name] = None
        self._contents[path.name] = data, secret

    def rewrite(self, path: Path, text: str) -> None:
        """Writes UTF-8. Keeps Windows' line ends, the mode, the owner and a link to the file."""
        original = files.read_bytes(path)
        self._journal.write[path.name] = _digest(original)
        self._edits += history.difference(path.name, files.read_text(path), text)
        line_end = "\r\n" if b"\r" in original else "\n"
        # Secret until it has been given the old file's permissions.
        self._contents[path.name] = text.replace("\n", line_end).encode(), True

    def rename(self, path: Path, new_path: Path) -> None:
        self.retire(new_path)
        self._journal.rename[path.name] = new_path.name

    def commit(self, unless_refused: Callable[[], bool] = lambda: True) -> None:
        """`unless_refused` runs once nothing else can undo the change. False withdraws it."""
        folder, journal = self._folder, self._journal
        if not (journal.retire or journal.rename or journal.write):
            return
        with locked(folder), _explained(folder):
            try:
                journal.entry = history.line("edited", self._summary()).decode()
                self._write_draft()
                files.move(folder / _DRAFT, folder / _COMMITTED)
                files.flush(folder)
                if not unless_refused():
                    files.move(folder / _COMMITTED, folder / _DRAFT)
                _finish(folder)
            except (KeyboardInterrupt, SystemExit):
                _recover(folder)
                raise
            finally:
                shutil.rmtree(folder / _DRAFT, ignore_errors=True)

    def _summary(self) -> Iterator[str]:
        journal = self._journal
        yield from (f"{name}: moved to {_RETIRED}/{journal.home}" for name in journal.retire)
        yield from (f"{old}: renamed to {new}" for old, new in journal.rename.items())
        yield from (f"{name}: created" for name, old in journal.write.items() if not old)
        yield from self._edits

    def _home(self, name: str) -> Path:
        return self._folder / _RETIRED / name

    def _write_draft(self) -> None:
        retired = self._folder / _RETIRED
        if self._journal.retire and os.path.lexists(retired) and not _takes_files(retired):
            raise BadInput(
                f"{retired}: old keys go there, so it must be a folder that you can write"
            )
        record = self._folder / history.NAME
        if os.path.lexists(record) and not (record.is_file() and os.access(record, os.W_OK)):
            raise BadInput(f"{record}: each change goes there, so it must be a file you can write")
        draft = self._folder / _DRAFT
        # Not private: on Windows, its files would stay so after they have left it.
        draft.mkdir()
        for name, (data, secret) in self._contents.items():
            files.create(draft / name, data, secret=secret)
            if self._journal.write[name]:
                if not _takes_files((self._folder / name).resolve().parent):
                    raise BadInput(f"{self._folder / name}: cannot write where it points")
                files.copy_access(self._folder / name, draft / name)
            elif secret:
                _give_to_its_gateway(draft / name, self._folder)
            files.flush(draft / name)
        files.create(
            draft / _JOURNAL, json.dumps(asdict(self._journal), indent=2).encode(), secret=True
        )
        files.flush(draft / _JOURNAL)
        files.flush(draft)


@contextlib.contextmanager
def _awaited(folder: Path) -> Iterator[None]:
    for tries in itertools.count():
        with lock.attempt(folder) as taken:
            if taken:
                yield
                return
        if not tries:
            terminal.warn([f"waiting for another ferrule command that is using {folder}"])
        time.sleep(_PAUSE_SECONDS)


@contextlib.contextmanager
def _explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        begun = os.path.lexists(folder / _COMMITTED)
        action = "finish a change, which the next command will try again" if begun else "change it"
        raise files.problem(folder, action, error) from None


def _give_to_its_gateway(key: Path, folder: Path) -> None:
    """So that a service can read the key that root has made for it, as NAME.* or NAME+PEER.*."""
    if hasattr(os, "chown"):
        with contextlib.suppress(FileNotFoundError, PermissionError):
            model = (folder / f"{key.name.replace('+', '.').partition('.')[0]}.toml").stat()
            os.chown(key, model.st_uid, model.st_gid)


def _takes_files(folder: Path) -> bool:
    return folder.is_dir() and os.access(folder, os.W_OK | os.X_OK)


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _recover(folder: Path) -> None:
    if os.path.lexists(folder / _DRAFT):
        shutil.rmtree(folder / _DRAFT, ignore_errors=True)
        if not os.path.lexists(folder / _DRAFT):
            terminal.warn([f"{folder}: undid a change that was interrupted; no file was touched"])
    with _explained(folder):
        if journal := _finish(folder):
            names = sorted({*journal.retire, *journal.rename.values(), *journal.write})
            shown = ", ".join(names[:4]) + f" and {len(names) - 4} more" * (len(names) > 4)
            terminal.warn([f"{folder}: finished a change that was interrupted, of {shown}"])


def _finish(folder: Path) -> _Journal | None:
    change = folder / _COMMITTED
    if not os.path.lexists(change):
        return None
    journal = _read(change / _JOURNAL) if _JOURNAL in os.listdir(change) else None
    if journal:
        _play(folder, journal)
        (change / _JOURNAL).unlink()
    files.remove_folder(change)
    files.flush(folder)
    return journal


def _read(path: Path) -> _Journal:
    try:
        journal = _Journal(**json.loads(files.read_bytes(path)))
        names = [journal.home, *journal.retire, *journal.write]
        names += itertools.chain(*journal.rename.items())
        if journal.format != _FORMAT or any(name != Path(name).name for name in names):
            raise ValueError
    except (ValueError, TypeError, AttributeError):
        raise BadInput(
            f"{path}: an interrupted change is damaged, or from a newer release; it may hold keys, "
            "so move its folder away and run `ferrule check`"
        ) from None
    return journal


def _play(folder: Path, journal: _Journal) -> None:
    home = folder / _RETIRED / journal.home
    for name in journal.retire:
        if os.path.lexists(folder / name) and not os.path.lexists(home / name):
            _move_aside(folder / name, home)
    moves: list[tuple[Path, Path, str | None]]
    moves = [(folder / old, folder / new, None) for old, new in journal.rename.items()]
    moves += [(folder / _COMMITTED / n, folder / n, old) for n, old in journal.write.items()]
    for source, path, replaces in moves:
        if not os.path.lexists(source):
            continue
        found = _digest(files.read_bytes(path)) if path.is_file() else None
        if os.path.lexists(path) and found not in (replaces or "", _digest(source.read_bytes())):
            kept = _move_aside(path, home)
            terminal.warn([f"{path} was changed meanwhile; that version is now {kept}"])
        if replaces and path.is_symlink():
            files.rewrite(path, source.read_bytes())
            source.unlink()
        else:
            files.move(source, path)
    history.append(folder, journal.entry.encode())
    files.flush(folder)


def _move_aside(path: Path, home: Path) -> Path:
    """It is on disk there before anything takes its place."""
    home.mkdir(parents=True, exist_ok=True)
    places = (home / (path.name + "~" * count) for count in itertools.count())
    place = next(each for each in places if not os.path.lexists(each))
    files.move(path, place)
    for folder in (home, home.parent, path.parent):
        files.flush(folder)
    return place
