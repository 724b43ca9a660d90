"""Python for Windows under Wine, with Ferrule installed from the desk's wheel."""

import asyncio
import os
import subprocess
import sys
import tomllib

import rattler
from packaging.requirements import Requirement

from ferrule import paths
from tests.package.installation import succeed

_PYTHON = "3.11"
# Libraries in Rust take their random numbers from this one, which Debian 12's Wine lacks.
_RANDOM = "LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n"


def download(folder, system, machine, platform, *more):
    """Wheels of all that Ferrule needs there. pip itself would judge the markers by this system."""
    project = tomllib.loads((paths.root() / "pyproject.toml").read_text())["project"]
    there = {"sys_platform": system, "platform_machine": machine}
    needed = map(Requirement, project["dependencies"])
    names = [each.name for each in needed if not each.marker or each.marker.evaluate(there)]
    succeed(
        *(sys.executable, "-m", "pip", "download", "--dest", folder, "--only-binary=:all:"),
        *(f"--platform={platform}", f"--python-version={_PYTHON}", *names, *more),
        *("--constraint", paths.root() / "constraints.txt"),
    )


async def _fetch_python(folder):
    system = rattler.Subdir("win-64")
    records = await rattler.solve(
        ["conda-forge"], [f"python {_PYTHON}.*"], platforms=[system, "noarch"]
    )
    await rattler.install(records, folder, platform=system, show_progress=False)


class Wine:
    def __init__(self, folder):
        self._folder, self._prefix = folder, folder / "prefix"
        self.python = ["wine", folder / "venv/Scripts/python.exe"]
        self.command = ["wine", folder / "venv/Scripts/ferrule.exe"]
        self.environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(folder),
            "LANG": "C.UTF-8",
            "WINEPREFIX": str(self._prefix),
            "WINEDEBUG": "-all",
            # No .NET and no browser. NumPy needs Microsoft's C library, which comes with Python.
            "WINEDLLOVERRIDES": "mscoree,mshtml,winedbg.exe=;ucrtbase=n,b",
            "WINEPATH": f"Z:{folder}/python;Z:{folder}/python/Library/bin",
        }

    def fetch(self):
        asyncio.run(_fetch_python(self._folder / "python"))
        download(self._folder / "wheels", "win32", "AMD64", "win_amd64", "colorama")

    def install(self, wheel, popen):
        """As docs/install.md says for a desk without a network."""
        self._run(popen, "wine", "winecfg", "-v", "win10")
        library = self._prefix / "drive_c/windows/system32/bcryptprimitives.dll"
        if not library.exists():
            (self._folder / "random.def").write_text(_RANDOM)
            self._run(popen, "ld", "-m", "i386pep", "--dll", "-e", "0", "-o", library, "random.def")
        self._run(popen, "wine", "python/python.exe", "-m", "venv", "venv")
        offline = "--no-index", "--find-links", "wheels"
        self._run(popen, *self.python, "-m", "pip", "install", *offline, f"Z:{wheel}")

    def _run(self, popen, *command):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        with popen(
            list(map(str, command)), cwd=self._folder, env=self.environment, **pipes
        ) as each:
            said, _ = each.communicate(timeout=900)
        assert each.returncode == 0, said

    def start(self, popen):
        """Wine's server makes the sockets, so it must run in the namespace of its programs."""
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        for command in (["wineserver", "-p600"], ["wine", "wineboot"]):
            assert popen(command, env=self.environment, **quiet).wait() == 0

    def stop(self, popen):
        """Ends every program of this prefix."""
        for option in ("-k", "-w"):
            popen(["wineserver", option], env=self.environment).wait()

    def serial_port(self, device):
        link = self._prefix / "dosdevices/com3"
        link.unlink(missing_ok=True)
        link.symlink_to(device)
        return "COM3"
