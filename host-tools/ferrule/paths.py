"""Where the programs and data are: in the source tree, or in the installed package."""

import os
from pathlib import Path

from ferrule.errors import Failure

# What a wheel carries besides Python. setup/bundle.py fills it.
BUNDLE = Path(__file__).resolve().parent / "bundle"
BUNDLED_MODELS = "renode"
FIRMWARE_OMITTED = "firmware-omitted.txt"  # the Debian packages that the wheel's build lacked


def checkout() -> Path | None:
    """The top of the source tree, or None in an installed package."""
    tools, top = BUNDLE.parents[1], BUNDLE.parents[2]
    return top if tools.name == "host-tools" and (top / "Makefile").is_file() else None


def root() -> Path:
    """The top of the source tree, for work that cannot do without it."""
    if top := checkout():
        return top
    raise Failure("this needs Ferrule's source: run `make` in a clone, then its .venv/bin/ferrule")


def firmware_image() -> Path:
    """The firmware's ELF file, in $FIRMWARE_BUILD if that is set, as it is under `make`."""
    return _image("ferrule.elf")


def catalogue_image() -> Path:
    """The same firmware with every suite."""
    return _image("all-suites.elf")


def _image(name: str) -> Path:
    image = _built("FIRMWARE_BUILD", "build/firmware") / name
    if image.is_file():
        return image
    if (note := image.with_name(FIRMWARE_OMITTED)).is_file():
        raise Failure(
            "this package was built without the firmware: install Debian's "
            f"{note.read_text()}, then install Ferrule again with pip's --force-reinstall "
            "and --no-cache-dir"
        )
    raise Failure(f"there is no firmware image at {image}: {_remedy('FIRMWARE_BUILD', 'make')}")


def daemon_program() -> Path:
    """The Linux daemon, in $DAEMON_BUILD if that is set, as it is under `make`."""
    program = _built("DAEMON_BUILD", "build/linux") / "ferruled"
    if program.parent == BUNDLE and not program.is_file():
        raise Failure("this package has no daemon: install the one that was built for Linux")
    if not program.is_file():
        raise Failure(f"there is no daemon at {program}: {_remedy('DAEMON_BUILD', 'make daemon')}")
    return program


def _built(variable: str, in_checkout: str) -> Path:
    top = checkout()
    return named_by(variable) or (top / in_checkout if top else BUNDLE)


def named_by(variable: str) -> Path | None:
    """In a source tree a relative path starts at the top, as it does for `make`."""
    value = os.environ.get(variable)
    return ((checkout() or Path()) / value).absolute() if value else None


def _remedy(variable: str, command: str) -> str:
    if top := checkout():
        return f"run `{command}` in {top}"
    return f"correct or unset {variable}" if named_by(variable) else "install Ferrule again"


def board_models() -> Path:
    """The folder of the emulated board's description and C# sources."""
    top = checkout()
    return top / "firmware/emulator" if top else BUNDLE / BUNDLED_MODELS


def override_variable(name: str) -> str:
    """The variable by which a user names a copy of their own of a dependency."""
    return name.upper().replace("-", "_") + "_DIR"


def dependency(name: str) -> Path:
    """The folder of a dependency: for "stm32-metapac", $STM32_METAPAC_DIR or the fetched one."""
    variable = override_variable(name)
    override = named_by(variable)
    folder = override or root() / ".deps" / name
    if os.path.isdir(folder):
        return folder
    if override:
        raise Failure(f"{variable} names {folder}, which is not a folder")
    raise Failure(f"{name} is not installed: run `make setup` in {root()}")


def user_cache() -> Path:
    """By the XDG Base Directory Specification, which says to ignore a relative path."""
    cache = Path(os.environ.get("XDG_CACHE_HOME", ""))
    if not cache.is_absolute():
        cache = Path(os.path.expanduser("~/.cache"))
    if not cache.is_absolute():
        raise Failure("there is no home folder to keep a cache in: set XDG_CACHE_HOME")
    return cache / "ferrule"
