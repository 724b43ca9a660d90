"""The licence notices of the libraries that are linked into a wheel's programs."""

from pathlib import Path

from ferrule import paths
from setup.process import say

# A title, the dependency, and the file in it that has the licence.
_ENGINE = [
    ("LibTomCrypt", "libtomcrypt", "LICENSE"),
    ("LibTomMath", "libtommath", "LICENSE"),
    ("lwIP", "lwip", "COPYING"),
]
_FIRMWARE = [
    ("FreeRTOS kernel", "freertos", "LICENSE.md"),
    ("CMSIS Core", "cmsis", "LICENSE.txt"),
]
_NEWLIB = Path("/usr/share/doc/libnewlib-arm-none-eabi/copyright")

_PREFACE = b"""\
Ferrule's daemon and firmware contain the libraries below. They may also contain parts of libgcc,
under the GCC Runtime Library Exception.
"""


def text(*, with_firmware: bool) -> bytes:
    libraries = _ENGINE + _FIRMWARE if with_firmware else _ENGINE
    files = {title: paths.dependency(name) / file for title, name, file in libraries}
    if with_firmware:
        files["newlib"] = _NEWLIB
    return _PREFACE + b"".join(_section(title, file) for title, file in files.items())


def _section(title: str, file: Path) -> bytes:
    try:
        notice = file.read_bytes()
    except OSError:
        # A toolchain or a library of the user's own may keep it elsewhere, and the wheel works.
        say(f"warning: {file} is missing, so pass {title}'s licence on with this wheel yourself")
        notice = b"Its licence was not found when this package was built. See its source.\n"
    return f"\n\n======== {title} ========\n\n".encode() + notice
