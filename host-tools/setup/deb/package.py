"""Lays out the package's files, and has dpkg-deb pack them."""

import hashlib
import re
import shutil
from importlib import metadata
from pathlib import Path

from ferrule import paths
from setup import notices
from setup.deb import command, completion, libraries
from setup.process import run

_HERE = Path(__file__).parent

# From the source tree to the package.
_DATA = {
    "gateway/linux/ferrule@.service": "lib/systemd/system/ferrule@.service",
    "host-tools/snmp/FERRULE-MIB.txt": "usr/share/snmp/mibs/FERRULE-MIB.txt",
}
_SCRIPTS = ("postinst", "prerm", "postrm")

_CONTROL = """\
Package: ferrule
Version: {version}
Architecture: {architecture}
Maintainer: The Ferrule project
Installed-Size: {kilobytes}
Depends: libc6 (>= 2.{glibc}), libgcc-s1, passwd, python3 (>= 3.11), python3 (<< 3.14),
 python3 (<< 3.12) | python3 (>= 3.13)
Section: net
Priority: optional
Description: inline security gateway for PROFINET
 Makes a machine with two spare Ethernet interfaces a gateway. The service
 ferrule@NAME runs /etc/ferrule/NAME.toml.
"""


def build(architecture: str, work: Path) -> Path:
    """From the daemon and Debian's libraries, which build.mk has put in `work`."""
    root, version = work / "root", metadata.version("ferrule")
    shutil.rmtree(root, ignore_errors=True)
    _lay_out(root, work, architecture, version)
    _describe(root, architecture, version)
    _set_modes(root)
    package = work.parent / f"ferrule_{version}_{architecture}.deb"
    run("dpkg-deb", "--root-owner-group", "-Zxz", "-z3", "--build", root, package)
    shutil.rmtree(root)
    return package


def _put(file: Path, data: bytes) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(data)


def _lay_out(root: Path, work: Path, architecture: str, version: str) -> None:
    top, python = paths.root(), root / command.LIBRARIES.lstrip("/")
    libraries.install(architecture, work / "debian", python)
    licences = [
        (top / "LICENSE").read_bytes(),
        notices.text(with_firmware=False),
        libraries.notices(work / "debian", python),
    ]
    _put(root / "usr/share/doc/ferrule/copyright", b"\n\n".join(licences))

    caches = shutil.ignore_patterns("__pycache__")
    shutil.copytree(paths.BUNDLE.parent, python / "ferrule", ignore=caches)
    about = f"Metadata-Version: 2.1\nName: ferrule\nVersion: {version}\n"
    _put(python / f"ferrule-{version}.dist-info/METADATA", about.encode())
    _put(python / "ferrule" / paths.BUNDLE.name / "ferruled", (work / "stripped").read_bytes())
    _put(root / "usr/bin/ferrule", (_HERE / "command.py").read_bytes())
    _put(root / "usr/share/bash-completion/completions/ferrule", completion.script().encode())
    for source, place in _DATA.items():
        _put(root / place, (top / source).read_bytes())


def _describe(root: Path, architecture: str, version: str) -> None:
    files = {file: file.read_bytes() for file in sorted(root.rglob("*")) if file.is_file()}
    programs = [data for data in files.values() if data.startswith(b"\x7fELF")]
    # The back end for Debian 13's Python is loaded only there.
    programs = [data for data in programs if b"PyInit__cffi_backend" not in data]
    control = _CONTROL.format(
        version=version,
        architecture=architecture,
        kilobytes=sum(len(data) // 1024 + 1 for data in files.values()),
        glibc=max(int(n) for data in programs for n in re.findall(rb"GLIBC_2\.(\d+)", data)),
    )
    _put(root / "DEBIAN/control", control.encode())
    sums = [
        f"{hashlib.md5(data, usedforsecurity=False).hexdigest()}  {file.relative_to(root)}\n"
        for file, data in files.items()
    ]
    _put(root / "DEBIAN/md5sums", "".join(sums).encode())
    for script in _SCRIPTS:
        _put(root / "DEBIAN" / script, (_HERE / script).read_bytes())


def _set_modes(root: Path) -> None:
    """Whatever the builder's umask is."""
    for path in [root, *root.rglob("*")]:
        is_program = path.name in (*_SCRIPTS, "ferruled") or path.parent == root / "usr/bin"
        path.chmod(0o755 if is_program or path.is_dir() else 0o644)
