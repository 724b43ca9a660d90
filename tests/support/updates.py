"""Firmware to update a board with, some of it broken, and imgtool's own command."""

import sys
from pathlib import Path

from ferrule import paths
from ferrule.board import flash_map
from ferrule.board.elf import Firmware
from tests.support.boards import symbol
from tests.support.command import run

SPIN, RETURN_0 = bytes.fromhex("fee7"), bytes.fromhex("00207047")  # in Thumb


def code():
    return Firmware(paths.firmware_image()).code


def _patched(function, instructions):
    at = (symbol(function)[0] & ~1) - flash_map.IMAGE.start
    return code()[:at] + instructions + code()[at + len(instructions) :]


def code_that_hangs():
    return _patched("frl_reset_handler", SPIN)


def code_that_secures_no_link():
    return _patched("frl_keying_receive", RETURN_0)


def imgtool(*arguments):
    return run(Path(sys.executable).with_name("imgtool"), *arguments)


def sign_with_imgtool(key_file, source, target, version, *options):
    """As docs/update.md says."""
    layout = "--header-size", "0x400", "--pad-header", "--slot-size", "0x60000"
    signer = "--key", key_file, "--version", version, "--security-counter", "auto"
    result = imgtool("sign", *layout, *signer, *options, source, target)
    assert result.returncode == 0, result.stderr
    return target.read_bytes()
