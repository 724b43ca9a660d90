"""Source packages: those of Debian 13 or, without a Debian mirror, the system's own."""

import platform
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from ferrule.errors import Failure
from setup import apt
from setup.archive import only_file, verify
from setup.process import run, say

RELEASE = "trixie"


@dataclass(frozen=True)
class OwnSource:
    """What the system's own package must be, to stand in for Debian's."""

    releases: tuple[str, ...]
    mend: Callable[[Path], None] | None = None
    """Makes sure of a security fix that Debian has."""

    def fetch(self, name: str, work: Path) -> Path:
        _download(apt.of_this_system(work.parent / "own-apt"), name, work)
        # NAME_RELEASE[+dfsg]-REVISION.dsc
        version = only_file(work, "*.dsc").stem.partition("_")[2]
        if re.split("[-+]", version)[0] not in self.releases:
            raise Failure(
                f"this system has no Debian mirror, and its own {name} is {version}, "
                f"not {' or '.join(self.releases)}"
            )
        say(f"there is no Debian mirror, so this is the system's own {name} {version}")
        folder = _extract(work)
        if self.mend:
            self.mend(folder)
        return folder


@dataclass(frozen=True)
class DebianSource:
    """The pin is on the original tarball. Debian's patches move with its security fixes, so
    they are vouched for by the archive's signature instead."""

    name: str
    sha256: str
    otherwise: OwnSource | None = field(default=None, repr=False)

    def fetch(self, work: Path) -> Path:
        try:
            # Beside the work folder, so that all packages of one run share one `apt-get update`.
            settings = apt.of_debian(work.parent / "apt", RELEASE)
        except Failure:
            if self.otherwise and _is_another_system_with_apt():
                return self.otherwise.fetch(self.name, work)
            raise
        _download(settings, self.name, work)
        verify(only_file(work, "*.orig.tar.*[z2]"), self.sha256)
        return _extract(work)


def _is_another_system_with_apt() -> bool:
    """On Debian itself, a mirror that is down must not be got around with an older package."""
    return bool(apt.system_sources()) and platform.freedesktop_os_release()["ID"] != "debian"


def _download(settings: Path, name: str, work: Path) -> None:
    run("apt-get", "-c", settings, "source", "--download-only", "--only-source", name, cwd=work)


def _extract(work: Path) -> Path:
    run("dpkg-source", "--extract", only_file(work, "*.dsc"), "unpacked", cwd=work)
    return work / "unpacked"
