"""Builds what a wheel carries besides Python. It installs no system package and makes no .venv."""

import shutil
import subprocess
import sys
from pathlib import Path

from ferrule import make, paths
from ferrule.errors import Failure
from setup import notices
from setup.process import say


def fill(bundle: Path, *, with_daemon: bool) -> None:
    """Beside the daemon, the firmware is left out, with a note, if its tools are missing."""
    essential = "daemon" if with_daemon else "firmware"
    if missing := _missing_packages(essential):
        raise Failure(
            f"cannot build Ferrule's {essential}. Run this as root, then try again: "
            f"apt-get install --no-install-recommends {missing}"
        )
    if with_daemon:
        _make("daemon")
        shutil.copy(paths.daemon_program(), bundle)

    if missing := _missing_packages("firmware"):
        say(f"warning: the firmware is left out, for lack of Debian's {missing}")
        (bundle / paths.FIRMWARE_OMITTED).write_text(missing)
    else:
        _make("firmware")
        firmware = paths.firmware_image()
        for image in (firmware, paths.catalogue_image(), firmware.with_name("loader.elf")):
            shutil.copyfile(image, bundle / image.name)

    shutil.copytree(paths.board_models(), bundle / paths.BUNDLED_MODELS)
    (bundle / "THIRD-PARTY.txt").write_bytes(notices.text(with_firmware=not missing))


def _missing_packages(goal: str) -> str:
    if not shutil.which("make"):
        return "make gcc libc6-dev libssl-dev dpkg-dev"
    return " ".join(_make(goal, "FERRULE_LIST_MISSING=1", "V=0", capture=True).split())


def _make(*arguments: str, capture: bool = False) -> str:
    environment = make.environment()
    environment["FERRULE_WHEEL_PYTHON"] = sys.executable
    # pip's own entry there is what makes the build's requirements visible.
    inherited = environment.get("PYTHONPATH")
    environment["PYTHONPATH"] = f"host-tools:{inherited}" if inherited else "host-tools"
    result = subprocess.run(
        ["make", *arguments],
        cwd=paths.root(),
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE if capture else sys.stderr,
        text=True,
    )
    if result.returncode != 0:
        raise Failure(f"`make {arguments[0]}` failed; the cause is above")
    return result.stdout or ""
