"""Which firmware image serves a set of suites."""

import subprocess
from collections.abc import Collection
from pathlib import Path

from ferrule import make, paths
from ferrule.board.elf import Firmware


def to_try(suites: Collection[str]) -> Firmware:
    """An image to emulate: the built one, else one linked for the lone suite, else all-suites."""
    built = Firmware(paths.firmware_image())
    if built.has(suites):
        return built
    first, *others = set(suites)
    linked = None if others else _link(first, beside=built.path)
    return Firmware(linked or paths.catalogue_image())


def to_flash(suites: Collection[str]) -> Firmware:
    """The built image. If that lacks a suite, a package (which cannot build) gives all-suites."""
    built = Firmware(paths.firmware_image())
    return built if built.has(suites) or paths.checkout() else Firmware(paths.catalogue_image())


def loader() -> Firmware:
    return Firmware(paths.firmware_image().with_name("loader.elf"))


def _link(suite: str, beside: Path) -> Path | None:
    """Links an image for the suite. Returns None if the source or the compiler is missing."""
    top = paths.checkout()
    if not top:
        return None
    folder = beside.parent.relative_to(top) if beside.is_relative_to(top) else beside.parent
    image = folder / f"{suite}.elf"
    try:
        subprocess.run(
            ["make", f"FIRMWARE_BUILD={folder}", image],
            cwd=top,
            env=make.environment(),
            capture_output=True,
            check=True,
        )
    except (OSError, subprocess.CalledProcessError):
        return None
    return top / image
