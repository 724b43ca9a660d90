"""`ferrule flash`, with stand-ins for the tools, and with OpenOCD up to the missing probe."""

import io
import shutil
from pathlib import Path

import pytest

from ferrule import paths
from ferrule.manage.channel import Request
from ferrule.site import update_keys
from tests.support import command, version1
from tests.support.boards import alone, board
from tests.support.desk import Serial

NO_SUCH_PROBE = "NOSUCHPROBE000"


@pytest.fixture
def tools(tmp_path, monkeypatch):
    """Each notes its arguments, and keeps the file that it was given."""
    copy = shutil.which("cp")
    for name in ("openocd", "pyocd"):
        script = f'#!/bin/sh\necho {name} "$@" >>{tmp_path}/calls\n{copy} ferrule.hex {tmp_path}\n'
        (tmp_path / name).write_text(script)
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    return lambda: (tmp_path / "calls").read_text().splitlines()


def written(path):
    memory, upper = {}, 0
    for record in (bytes.fromhex(line[1:]) for line in path.read_text().split()):
        if record[3] == 4:
            upper = int.from_bytes(record[4:6]) << 16
        elif record[3] == 0:
            memory |= dict(enumerate(record[4:-1], upper + int.from_bytes(record[1:3])))
    return memory


@pytest.mark.parametrize("tool", ["openocd", "pyocd"])
def test_it_writes_the_firmware_and_nothing_near_the_slots(ferrule, tools, tool):
    assert ferrule("flash", "--tool", tool, "--no-protect").status == 0
    (call,) = tools()
    assert call.startswith(tool) and "mass" not in call and "lock 0" not in call
    assert tool == "openocd" or ("--erase sector" in call and "auto_unlock=false" in call)
    assert "connect_assert_srst" in call or "--connect under-reset" in call
    memory = written(Path("ferrule.hex"))
    image = paths.firmware_image().with_suffix(".bin").read_bytes()
    assert min(memory) == 0x0800_0000 and max(memory) < 0x0810_0000
    assert sum(memory[0x0802_0400 + i] != byte for i, byte in enumerate(image)) < 512  # its holes


def test_by_default_it_protects_the_board_and_gives_it_the_owners_keys(ferrule, tools, tmp_path):
    """The site is of the first release, which had no update key."""
    outcome = ferrule("flash", version1.install(tmp_path))
    assert outcome.status == 0 and "plug it in again" in outcome.out and "made" in outcome.err
    (call,) = tools()
    steps = ["program ferrule.hex verify", "flash protect 0 0 0 on", "stm32h7x lock 0", "shutdown"]
    assert call.endswith(" -c ".join(steps)) and "unlock" not in call
    memory = written(Path("ferrule.hex"))
    state = bytes(memory[0x080C_0000 + i] for i in range(320))
    assert all(key in state for key in update_keys.known(tmp_path)) and max(memory) < 0x0810_0000


@pytest.mark.parametrize(
    ("options", "words"), [([], "gets no update key"), (["--unprotect"], "erases the whole flash")]
)
def test_what_cannot_be_undone_is_explained_and_asked_about(
    ferrule, tools, monkeypatch, options, words
):
    monkeypatch.setattr("sys.stdin", io.StringIO("\n"))
    outcome = ferrule("flash", *options)
    assert outcome.status == 1 and words in outcome.out and not Path("calls").exists()


def test_unprotecting_comes_first_and_protection_last(ferrule, tools):
    assert ferrule("flash", "--unprotect", "--protect", "--yes").status == 0
    unlocking, releasing, writing = tools()
    assert "stm32h7x unlock 0" in unlocking and "flash protect 0 0 0 off" in releasing
    assert writing.index("program ferrule.hex verify") < writing.index("stm32h7x lock 0")


def test_bad_input_and_a_missing_tool(ferrule, tools):
    ferrule("flash", "--tool", "pyocd", "--protect").refused("use --tool openocd")
    ferrule("flash", "--tool", "jlink").refused("openocd or pyocd")
    ferrule("flash", "--probe", "1; stm32h7x mass_erase 1").refused("serial number")
    Path("openocd").unlink()
    outcome = ferrule("flash", "--tool", "openocd")
    assert outcome.status == 1 and "install Debian's openocd" in outcome.err


def test_openocd_takes_the_commands_and_finds_no_probe(tmp_path):
    if not shutil.which("openocd"):
        pytest.skip("openocd is not installed")
    result = command.ferrule("flash", "--yes", "--probe", NO_SUCH_PROBE, cwd=tmp_path)
    assert result.returncode == 1 and "open failed" in result.stderr
    assert "invalid command" not in result.stderr and "Can't find" not in result.stderr
    assert "error: openocd failed, as it says above: check the USB cable" in result.stderr


@pytest.mark.full
def test_a_board_of_the_first_release_moves_over_with_its_key_and_configuration(
    ferrule, tools, tmp_path, monkeypatch
):
    """What the tool was given is written over an older image, sector by sector."""
    assert ferrule("flash", version1.install(tmp_path)).status == 0
    monkeypatch.undo()
    memory, slot = written(tmp_path / "ferrule.hex"), version1.binary_form("slot1-managed")
    with alone(board(slot)) as (rig, gateway):
        gateway.load(0x0800_0000, b"\x5a" * 0xC_0000)
        for start in {address & ~0x1_FFFF for address in memory}:
            gateway.load(start, bytes(memory.get(start + i, 0xFF) for i in range(0x2_0000)))
        gateway.power_cycle()
        rig.await_links()
        assert "ready plc " in gateway.console
        assert list(gateway.status().peers) == ["cell1", "cell2"]
        assert gateway.dump(0x081C_0000, len(slot)) == slot
        assert Serial(rig).ask(Request.FIRMWARE)[:2] == b"\0\1"  # settled, with an owner
