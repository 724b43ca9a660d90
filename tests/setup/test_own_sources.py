"""Without a Debian mirror, the real apt fetches the system's own source package."""

import hashlib
import platform
import shutil
from collections.abc import Callable
from pathlib import Path

import pytest

from ferrule import paths
from ferrule.errors import Failure
from setup import fixes
from setup.pins import PINS
from tests.support.command import run

LADDER = "src/pk/ecc/ltc_ecc_mulmod_timing.c"
FORMATS = {
    "sources.list": "deb [trusted=yes] file:{} noble universe\n",
    "sources.list.d/own.sources": "Types: deb\nURIs: file:{}\nSuites: noble\n"
    "Components: universe\nTrusted: yes\n",
}

Fetch = Callable[..., Path]


@pytest.fixture
def fetch(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Fetch:
    """LibTomCrypt, on a system whose only mirror has that version, with that line in the ladder."""

    def fetched(
        version: str, line: str, sources: str = "sources.list", system: str = "ubuntu"
    ) -> Path:
        mirror = tmp_path / "mirror"
        index = mirror / "dists/noble/universe/source/Sources"
        files = {
            mirror / "tree" / LADDER: line,
            mirror / "tree/debian/control": "Source: libtomcrypt\nMaintainer: a <a@example.org>\n\n"
            "Package: libtomcrypt1\nArchitecture: any\n",
            mirror / "tree/debian/changelog": f"libtomcrypt ({version}) noble; urgency=low\n\n"
            "  * Test.\n\n -- a <a@example.org>  Mon, 01 Jan 2024 00:00:00 +0000\n",
            tmp_path / "etc" / sources: FORMATS[sources].format(mirror),
            tmp_path / "apt.conf": f'Dir::Etc "{tmp_path}/etc"; APT::Sandbox::User "root";',
            index: "",
        }
        for file, text in files.items():
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text)
        assert run("dpkg-source", "--format=1.0", "--build", "tree", cwd=mirror).returncode == 0
        sums = "".join(
            f" {hashlib.sha256(file.read_bytes()).hexdigest()} {file.stat().st_size} {file.name}\n"
            for file in mirror.glob("libtomcrypt_*")
        )
        head = f"Package: libtomcrypt\nVersion: {version}\nDirectory: .\n"
        index.write_text(f"{head}Checksums-Sha256:\n{sums}")
        monkeypatch.setattr(platform, "freedesktop_os_release", lambda: {"ID": system})
        monkeypatch.setenv("APT_CONFIG", str(tmp_path / "apt.conf"))
        (tmp_path / "scratch/work").mkdir(parents=True)
        return PINS["libtomcrypt"].fetch(tmp_path / "scratch/work")

    return fetched


@pytest.mark.full
@pytest.mark.parametrize("sources", FORMATS)
def test_it_gets_the_fix_that_debian_has(fetch: Fetch, sources: str) -> None:
    folder = fetch("1.18.2+dfsg-7build1", "digidx = mp_get_digit_count(k) - 1;", sources)
    assert (folder / LADDER).read_text() == "digidx = mp_get_digit_count(modulus) - 1;"


@pytest.mark.full
def test_another_release_is_refused(fetch: Fetch) -> None:
    with pytest.raises(Failure, match=r"its own libtomcrypt is 1\.18\.20-1, not 1\.18\.2$"):
        fetch("1.18.20-1", "")


@pytest.mark.full
def test_a_ladder_that_is_not_known_is_refused(fetch: Fetch) -> None:
    with pytest.raises(Failure, match="CVE-2026-146431"):
        fetch("1.18.2-1", "digidx = digits_of(k) - 1;")


@pytest.mark.full
def test_debian_takes_nothing_but_the_pinned_release(fetch: Fetch) -> None:
    with pytest.raises(Failure, match="no Debian mirror"):
        fetch("1.18.2-1", "digidx = mp_get_digit_count(k) - 1;", system="debian")


def test_a_package_that_has_the_fix_stays_as_it_is(tmp_path: Path) -> None:
    theirs, copy = paths.dependency("libtomcrypt") / LADDER, tmp_path / LADDER
    copy.parent.mkdir(parents=True)
    shutil.copy(theirs, copy)
    fixes.constant_ladder(tmp_path)
    assert copy.read_bytes() == theirs.read_bytes()
