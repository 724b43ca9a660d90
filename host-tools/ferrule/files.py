"""Reading and writing the user's files, with errors that name the file and the cause."""

import contextlib
import io
import json
import os
import secrets
import shutil
import stat
import sys
from collections.abc import Iterator
from pathlib import Path

from ferrule.errors import BadInput

if sys.platform == "win32":
    from ferrule import windows

_TEXT_MAX = 1 << 20  # a configuration with 256 peers takes about 50 KB


def problem(path: Path, action: str, error: OSError) -> BadInput:
    reason = (error.strerror or str(error)).lower().rstrip(".")
    return BadInput(f"{path}: cannot {action}: {reason}")


def read_bytes(path: Path, most: int = _TEXT_MAX) -> bytes:
    try:
        with path.open("rb") as stream:
            data = stream.read(most + 1)
    except OSError as error:
        raise problem(path, "read it", error) from None
    if len(data) > most:
        raise BadInput(f"{path}: over {most >> 20} MB, which is too large for such a file")
    return data


def read_text(path: Path, most: int = _TEXT_MAX) -> str:
    """Read a small text file in UTF-8 or UTF-16. Lines come back ending in LF."""
    data = read_bytes(path, most)
    try:
        return io.TextIOWrapper(io.BytesIO(data), json.detect_encoding(data)).read()
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise BadInput(f"{path}: line {line} is not UTF-8 text; save the file as UTF-8") from None


def make_folder(folder: Path, undo: contextlib.ExitStack) -> None:
    """Make a folder and its parents where they are missing. `undo` removes those again."""
    for path in [*reversed(folder.parents), folder]:
        if os.path.isdir(path):
            continue
        if os.path.lexists(path):
            raise BadInput(f"{path}: not a folder")
        try:
            path.mkdir()
        except OSError as error:
            raise problem(path, "create the folder", error) from None
        undo.callback(_remove_if_empty, path)


def _remove_if_empty(folder: Path) -> None:
    with contextlib.suppress(OSError):
        folder.rmdir()


def create(path: Path, data: bytes, *, secret: bool = False) -> None:
    """Write a file that must not exist yet. A failure leaves no part of it behind."""
    try:
        _create(path, data, secret=secret)
    except OSError as error:
        raise problem(path, "create it", error) from None


def _create(path: Path, data: bytes, *, secret: bool) -> None:
    if sys.platform == "win32":
        descriptor = windows.create(path, secret=secret)
    else:
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600 if secret else 0o666)
    try:
        with open(descriptor, "wb") as stream:
            stream.write(data)
    except OSError:
        path.unlink()
        raise


def require_usable_name(path: Path) -> None:
    """For a file that is about to be made."""
    if sys.platform == "win32" and not windows.is_usable_name(path.name):
        raise BadInput(f"{path}: no file can have this name on Windows; choose another")


def require_same_kind(path: Path, start: bytes, kind: str) -> None:
    """For a file that is about to be replaced: a slip must not cost a key or a configuration."""
    require_usable_name(path)
    if not os.path.lexists(path):
        return
    try:
        if path.is_file():
            with path.open("rb") as stream:
                if stream.read(len(start)) in (start, b""):
                    return
    except OSError as error:
        raise problem(path, "read it", error) from None
    raise BadInput(f"{path} exists and is not {kind}; choose another name")


def replace(path: Path, data: bytes, *, secret: bool = False, durable: bool = False) -> None:
    """Write a file, or replace it in one step so that a failure keeps the old one.

    With `durable`, so does a power cut.
    """
    require_usable_name(path)
    with draft_of(path, data, secret=secret) as draft:
        if durable:
            flush(draft)
    if durable:
        flush(path.parent)


def flush(path: Path) -> None:
    """Writes a file, or a folder's list of names, to disk."""
    try:
        if sys.platform == "win32":
            windows.flush(path)
        else:
            descriptor = os.open(path, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)
    except OSError as error:
        raise problem(path, "write it to disk", error) from None


def move(source: Path, path: Path) -> None:
    """Renames in one step, over any file that is there."""
    if sys.platform == "win32":
        windows.move(source, path)
    else:
        source.replace(path)


def remove_folder(folder: Path) -> None:
    """An empty one. Its name is free afterwards."""
    folder.rmdir()
    if sys.platform == "win32":
        windows.await_removal(folder)


def rewrite(path: Path, data: bytes) -> None:
    """Like replace(), for a file of the user's: its mode, its owner and a link to it stay."""
    with draft_of(path.resolve(), data, secret=True) as draft:
        copy_access(path, draft)
        flush(draft)
    flush(path.resolve().parent)


def copy_access(model: Path, path: Path) -> None:
    if sys.platform == "win32":
        windows.copy_access(model, path)
    else:
        shutil.copymode(model, path)
    if hasattr(os, "chown"):
        with contextlib.suppress(PermissionError):
            os.chown(path, model.stat().st_uid, model.stat().st_gid)


def exposure(key: Path) -> str | None:
    """What to tell the user if everybody on the machine can read this file."""
    if sys.platform == "win32":
        exposed = key.is_file() and windows.is_exposed(key)
        remedy = f"`{windows.command_to_hide(key)}`"
    else:
        exposed = key.is_file() and key.stat().st_mode & stat.S_IROTH
        remedy = "`chmod o-rwx` on it"
    return f"{key}: every user can read this key; run {remedy}" if exposed else None


@contextlib.contextmanager
def draft_of(path: Path, data: bytes, *, secret: bool) -> Iterator[Path]:
    """The draft becomes the file if the block succeeds.

    It lies beside the file, since on Windows it keeps the access list that its folder gave.
    """
    draft = path.parent / f".ferrule-{secrets.token_hex(8)}"
    try:
        _create(draft, data, secret=secret)
        yield draft
        move(draft, path)
    except OSError as error:
        raise problem(path, "write it", error) from None
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()
