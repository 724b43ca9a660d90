"""A folder of dependencies, such as .deps. Each appears whole, by one rename, or not at all."""

import contextlib
import hashlib
import os
import shutil
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Protocol

from ferrule.errors import Failure
from ferrule.paths import override_variable

STAMP = ".pin"


class Pin(Protocol):
    """One exact version of a dependency. Its repr() tells it from every other version."""

    def fetch(self, work: Path) -> Path:
        """Downloads, verifies and unpacks into the empty folder `work`; returns the result."""


@contextlib.contextmanager
def locked(deps: Path) -> Iterator[None]:
    """Waits for any other process that is filling the same folder."""
    import fcntl  # `ferrule recommend` loads this module, on Windows too.

    deps.mkdir(parents=True, exist_ok=True)
    with (deps / ".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def install(pins: Mapping[str, Pin], deps: Path, announce: Callable[[str], None] = print) -> None:
    """Fetches each dependency that is missing from `deps` or was pinned otherwise."""
    scratch = deps / ".scratch"
    shutil.rmtree(scratch, ignore_errors=True)  # What a killed run left.
    try:
        for name, pin in pins.items():
            if not is_current(deps / name, pin):
                announce(f"fetching {name}")
                _replace(deps / name, pin, scratch / name)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _fingerprint(pin: Pin) -> str:
    return hashlib.sha256(repr(pin).encode()).hexdigest()


def is_current(folder: Path, pin: Pin) -> bool:
    try:
        return (folder / STAMP).read_bytes() == _fingerprint(pin).encode()
    except OSError:
        return False


def _replace(folder: Path, pin: Pin, work: Path) -> None:
    work.mkdir(parents=True)
    try:
        fetched = pin.fetch(work)
    except Failure as error:
        raise Failure(
            f"cannot fetch {folder.name}: {error}\n"
            f"To use a copy of your own, set {override_variable(folder.name)} (docs/building.md)."
        ) from None
    # Archives carry old dates, by which make would keep objects built from the last version.
    for source in fetched.rglob("*.[chS]"):
        os.utime(source)
    (fetched / STAMP).write_text(_fingerprint(pin))
    if folder.exists():
        folder.rename(work / "replaced")
    fetched.rename(folder)
