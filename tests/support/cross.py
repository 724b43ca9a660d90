"""What tests/debian/build.mk has built for each architecture, and how to run it here."""

from importlib import metadata
from pathlib import Path

from ferrule import paths

BUILD = paths.root() / "build"
ARM = {"arm64": "aarch64-linux-gnu", "armhf": "arm-linux-gnueabihf"}
# Those of small boxes. QEMU's default has pointer authentication, which is very slow to emulate.
CPUS = {"arm64": "cortex-a53", "armhf": "cortex-a7"}


def existing(path: Path) -> Path:
    assert path.exists(), f"there is no {path}: run `make debian-tests`"
    return path


def built(architecture: str, name: str) -> Path:
    return existing(BUILD / "deb" / architecture / name)


def package(architecture: str) -> Path:
    return existing(BUILD / f"deb/ferrule_{metadata.version('ferrule')}_{architecture}.deb")


def emulator(architecture: str, *, libraries: bool = True) -> list[str]:
    """With `libraries`, a program finds Debian's libcrypto and cmocka."""
    triplet = ARM[architecture]
    command = [f"qemu-{triplet.partition('-')[0]}", "-L", f"/usr/{triplet}"]
    command += ["-cpu", CPUS[architecture]]
    folder = built(architecture, f"debian/usr/lib/{triplet}")
    return [*command, "-E", f"LD_LIBRARY_PATH={folder}"] if libraries else command
