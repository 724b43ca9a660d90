"""`ferrule flash`: writes loader and firmware through a debug probe. The slots stay."""

import re
import shutil
import subprocess
import sys
import tempfile
from enum import Enum
from pathlib import Path

from ferrule.board import hex_file
from ferrule.board.commissioning import Owner
from ferrule.board.elf import Firmware
from ferrule.errors import BadInput, Failure

PROTECTED = """\
It now has read-out protection, level 1: a debug probe can no longer read or write its flash, so its
keys stay in it. New firmware goes in with `ferrule update`, or with --unprotect, which erases
everything. Unplug the board and plug it in again: it does not start until then."""

OWNERLESS = """\
Without DIR/NAME.toml the board gets no update key. A blank board gets one from `ferrule enroll`.
One that has a configuration does not: once it is protected, only erasing it brings new firmware."""

UNPROTECTING = """\
Removing read-out protection erases the whole flash, the key and the configuration included. The
board must then be enrolled again, and its peers told of its new key."""

_FILE = "ferrule.hex"
# The firmware sleeps, and then answers a probe only under reset.
_CONNECTING = (
    "source [find interface/stlink-dap.cfg]",
    "transport select dapdirect_swd",
    "source [find target/stm32h7x_dual_bank.cfg]",
    "reset_config srst_only srst_nogate connect_assert_srst",
)
_STANDARD_ERROR = 2
_TIMEOUT_SECONDS = 180


class Tool(Enum):
    OPENOCD = "openocd"
    PYOCD = "pyocd"


def choose(wanted: str | None, *, option_bytes: bool) -> tuple[Tool, str]:
    """The tool, and its program."""
    names = [tool.value for tool in Tool]
    if wanted is not None and wanted.lower() not in names:
        raise BadInput(f"--tool {wanted}: use {' or '.join(names)}")
    tools = [Tool(wanted.lower())] if wanted else list(Tool)
    if option_bytes and Tool.OPENOCD not in tools:
        raise BadInput(
            "pyOCD cannot change read-out protection on this chip; use --tool openocd, or "
            "--no-protect for a bench"
        )
    tools = [Tool.OPENOCD] if option_bytes else tools
    for tool in tools:
        beside_us = shutil.which(tool.value, path=Path(sys.executable).parent)
        if program := shutil.which(tool.value) or beside_us:
            # Windows also looks in the current folder, and the tool is run in another.
            return tool, str(Path(program).absolute())
    openocd = "Debian's openocd" if sys.platform == "linux" else "OpenOCD on the PATH"
    hints = {Tool.OPENOCD: openocd, Tool.PYOCD: "pyocd from PyPI"}
    packages = " or ".join(hints[tool] for tool in tools)
    raise Failure(f"there is no tool to flash with: install {packages}")


def _openocd(probe: str | None, *commands: str) -> list[str]:
    """OpenOCD's arguments. They also keep it from listening on its three TCP ports."""
    set_up = [f"{server}_port disabled" for server in ("gdb", "tcl", "telnet")]
    set_up += [f"adapter serial {probe}"] if probe else []
    return [word for command in (*_CONNECTING, *set_up, *commands) for word in ("-c", command)]


def steps(tool: Tool, probe: str | None, *, protect: bool, unprotect: bool) -> list[list[str]]:
    """The arguments of each run of the tool. Each erases only the sectors that the file has."""
    if probe is not None and not re.fullmatch(r"[\w-]+", probe, re.ASCII):
        raise BadInput(f"--probe {probe}: give its serial number, which is letters and digits")
    if tool is Tool.PYOCD:
        # Its H743 has the H753's flash. Left to itself, it would erase a protected chip.
        options = ["--target", "stm32h743xx", "--erase", "sector", "-O", "auto_unlock=false"]
        options += ["--connect", "under-reset"]
        return [["load", *options, "--no-wait", *(["--uid", probe] if probe else []), _FILE]]
    unlock = _openocd(probe, "init", "reset halt", "stm32h7x unlock 0", "shutdown")
    release = _openocd(probe, "init", "reset halt", "flash protect 0 0 0 off", "shutdown")
    # The loader's sector first, since a locked chip lets a probe do little. `lock` is level 1.
    # After it the processor stalls until the power is removed, so it is not reset.
    ending = ["flash protect 0 0 0 on", "stm32h7x lock 0"] if protect else ["reset run"]
    write = _openocd(probe, f"program {_FILE} verify", *ending, "shutdown")
    return [unlock, release, write] if unprotect else [write]


def write(firmware: Firmware, owner: Owner | None, program: str, runs: list[list[str]]) -> None:
    with tempfile.TemporaryDirectory(prefix="ferrule-flash-") as folder:
        Path(folder, _FILE).write_bytes(hex_file.firmware_alone(firmware, owner))
        for arguments in runs:
            try:
                result = subprocess.run(
                    [program, *arguments],
                    cwd=folder,
                    stdin=subprocess.DEVNULL,
                    stdout=_STANDARD_ERROR,
                    timeout=_TIMEOUT_SECONDS,
                    check=False,
                )
            except (OSError, subprocess.TimeoutExpired) as error:
                reason = error.strerror if isinstance(error, OSError) else "it does not finish"
                raise Failure(f"cannot run {program}: {reason}") from None
            if result.returncode != 0:
                raise Failure(
                    f"{Path(program).name} failed, as it says above: check the USB cable at the "
                    "ST-LINK and the right to use it; a protected board takes --unprotect"
                )
