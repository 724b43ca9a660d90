"""Debian's packages for the gateway's processor, unpacked into a folder and never installed."""

import shutil
import tempfile
from pathlib import Path

from setup import apt
from setup.process import run, say

# cryptography needs cffi's back end, of which PyPI has no build for armhf.
_PACKAGES = {
    "bookworm": ["python3-cffi-backend", "libssl-dev", "libssl3", "libcmocka-dev", "libcmocka0"],
    "trixie": ["python3-cffi-backend"],
}


def fetch(architecture: str, folder: Path) -> None:
    say(f"fetching Debian's libraries for {architecture}")
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for release, names in _PACKAGES.items():
        with tempfile.TemporaryDirectory() as name:
            work = Path(name)
            settings = apt.of_debian(work / "apt", release, architecture)
            run("apt-get", "-c", settings, "download", *names, cwd=work)
            for archive in work.glob("*.deb"):
                run("dpkg-deb", "--extract", archive, folder)
