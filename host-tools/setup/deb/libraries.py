"""The Python libraries that the package carries, since Debian's are too old or not installed."""

import shutil
import sys
import tempfile
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from setup.process import run

# Only commands that the package lacks use these (command.py).
_FOR_THE_DESK = {"flask", "imgtool", "jinja2", "matplotlib", "numpy", "py-rattler", "pyroute2"}
_FOR_THE_DESK |= {"scapy", "waitress"}
_FROM_DEBIAN = {"cffi"}  # binaries.py

_MACHINES = {"amd64": "x86_64", "arm64": "aarch64", "armhf": "armv7l"}
_DEBIAN_12_GLIBC = 36
_PYTHONS = ("3.13", "3.11")  # of Debian 13 and 12; the last wins where a build suits both


def _required_by(name: str) -> Iterator[str]:
    for requirement in map(Requirement, metadata.requires(name) or []):
        needed = canonicalize_name(requirement.name)
        applies = not requirement.marker or requirement.marker.evaluate({"extra": ""})
        if applies and needed not in _FOR_THE_DESK | _FROM_DEBIAN:
            yield needed
            yield from _required_by(needed)


def install(architecture: str, debian: Path, folder: Path) -> None:
    """At the versions of .venv, which are those that the tests ran with."""
    platforms = [
        f"--platform=manylinux_2_{minor}_{_MACHINES[architecture]}"
        for minor in range(_DEBIAN_12_GLIBC, 16, -1)
    ]
    names = sorted(set(_required_by("ferrule")))
    # A compiled module has its version of Python in its name, so both fit in one folder.
    for python in _PYTHONS:
        with tempfile.TemporaryDirectory() as target:
            run(
                *(sys.executable, "-m", "pip", "install", "--quiet", "--target", target),
                *("--no-deps", "--no-compile", "--only-binary=:all:"),
                *(f"--python-version={python}", *platforms),
                *(f"{name}=={metadata.version(name)}" for name in names),
            )
            shutil.copytree(target, folder, dirs_exist_ok=True)
    shutil.rmtree(folder / "bin", ignore_errors=True)
    for backend in debian.glob("usr/lib/python3/dist-packages/_cffi_backend.*.so"):
        shutil.copy(backend, folder)


def notices(debian: Path, folder: Path) -> bytes:
    """The licence of each library in the folder."""
    cffi = debian / "usr/share/doc/python3-cffi-backend/copyright"
    texts = {"cffi": cffi.read_bytes()}
    for library in metadata.distributions(path=[str(folder)]):
        files = [
            file
            for file in library.files or []
            if file.parts[0].endswith(".dist-info") and file.name.startswith(("LICEN", "NOTICE"))
        ]
        about = library.metadata
        stated = "".join(about.get_all("License-Expression") or about.get_all("License") or [])
        text = b"\n".join(file.read_binary() for file in files)
        texts[f"{library.name} {library.version}"] = text or f"Licence: {stated}\n".encode()
    return b"".join(
        f"\n\n======== {title} ========\n\n".encode() + text
        for title, text in sorted(texts.items())
    )
