"""A lock on a folder, which the system releases when its holder ends."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from ferrule import files

_FILE = ".ferrule-lock"


@contextlib.contextmanager
def attempt(folder: Path) -> Iterator[bool]:
    """Gives whether the block holds the lock. It does not wait."""
    with contextlib.ExitStack() as release:
        try:
            os.scandir(folder).close()
        except OSError as error:
            raise files.problem(folder, "read the folder", error) from None
        try:
            taken = _take(folder, release)
        except OSError as error:
            raise files.problem(folder, "lock it", error) from None
        yield taken


def _take(folder: Path, release: contextlib.ExitStack) -> bool:
    """The folder itself needs no right to write, and leaves no file of root's behind."""
    try:
        from fcntl import LOCK_EX, LOCK_NB, flock  # type: ignore[attr-defined, unused-ignore]
    except ImportError:
        return _take_file(folder / _FILE, release)
    descriptor = os.open(folder, os.O_RDONLY)
    release.callback(os.close, descriptor)
    try:
        flock(descriptor, LOCK_EX | LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _take_file(path: Path, release: contextlib.ExitStack) -> bool:
    """Windows locks only files."""
    import filelock

    try:
        release.enter_context(filelock.FileLock(path, blocking=False))
    except filelock.Timeout:
        return False
    except PermissionError:
        # Whoever cannot create a file there can change nothing there, and may still read.
        if os.path.lexists(path):
            raise
    return True
