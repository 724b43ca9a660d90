"""`ferrule image` and the footprint, on the firmware that `make` built, checked by binutils."""

import re
import stat
from importlib import metadata
from pathlib import Path

import pytest

from ferrule import paths
from ferrule.board import builds, footprint, signed_image
from ferrule.board.elf import Firmware
from ferrule.config import binary
from ferrule.errors import Failure
from ferrule.site import update_keys
from tests.support import version1
from tests.support.command import run

FLASH_START, BANK_2 = 0x08000000, 0x08100000


@pytest.fixture
def elf():
    try:
        return paths.firmware_image()
    except Failure as error:
        pytest.skip(str(error))


def binutil(name, *arguments):
    return run(f"arm-none-eabi-{name}", *arguments, check=True).stdout


def test_the_image_holds_the_firmware_and_both_slots(ferrule, elf, tmp_path):
    assert ferrule("image", version1.install(tmp_path), "-o", "plc.hex").status == 0
    assert stat.S_IMODE(Path("plc.hex").stat().st_mode) == 0o600
    binutil("objcopy", "-I", "ihex", "-O", "binary", "--gap-fill", "0xff", "plc.hex", "plc.bin")
    binutil("objcopy", "-O", "binary", elf, "firmware.bin")
    binutil("objcopy", "-O", "binary", elf.with_name("loader.elf"), "loader.bin")
    flash = Path("plc.bin").read_bytes()
    assert flash.startswith(Path("loader.bin").read_bytes())
    assert flash[0x20400:].startswith(Path("firmware.bin").read_bytes())
    assert signed_image.parse(flash[0x20000:]).version == metadata.version("ferrule")
    assert all(key in flash[0xC0000:0xC0200] for key in update_keys.known(tmp_path))
    expected = b""
    for sequence, address in enumerate((0x081C0000, 0x081E0000), 1):
        expected = expected.ljust(address - BANK_2, b"\xff")
        expected += binary.pack_slot(version1.key(1), version1.binary_form(), sequence)
    assert flash[BANK_2 - FLASH_START :] == expected


def test_an_image_replaces_an_image_and_nothing_else(ferrule, elf, tmp_path):
    path = version1.install(tmp_path)
    key = Path("plc.key").read_bytes()
    Path("old.hex").write_text(":00000001FF\n")
    assert ferrule("image", path, "-o", "old.hex").status == 0
    assert Path("old.hex").stat().st_size > 10_000
    for name in ("plc.key", "plc.toml", "."):
        ferrule("image", path, "-o", name).refused("is not an Intel HEX file")
    ferrule("image", path, "-o", "gone/plc.hex").refused("gone/plc.hex", "no such file")
    assert Path("plc.key").read_bytes() == key


def test_a_suite_that_the_firmware_lacks(ferrule, elf, tmp_path, monkeypatch):
    assert {"aes128-gcm", "twofish128-ctr+hmac-sha256"} <= set(Firmware(elf).suites())
    monkeypatch.setattr(Firmware, "suites", lambda self: ["aes128-gcm", "chacha20-poly1305"])
    path = version1.install(tmp_path)
    ferrule("image", path, "-o", "plc.hex").refused("built without aes256-gmac", "SUITES=")
    assert not Path("plc.hex").exists()


def test_a_package_falls_back_on_the_image_with_every_suite(monkeypatch):
    built, catalogue = paths.firmware_image(), paths.catalogue_image()
    monkeypatch.setattr(paths, "firmware_image", lambda: built)
    monkeypatch.setattr(paths, "catalogue_image", lambda: catalogue)
    monkeypatch.setattr(paths, "checkout", lambda: None)
    for choose in (builds.to_try, builds.to_flash):
        assert choose(["aes128-gcm"]).path == built
        assert choose(["lea256-gcm"]).path == catalogue


def test_more_peers_than_the_board_holds(ferrule, elf):
    ferrule("init", "line", "plc", *(f"c{number}" for number in range(120)))
    result = ferrule("check", "line/plc.toml", "--target", "stm32")
    result.refused("line/plc.toml: the board has room for", "of these 120 peers", "Linux")
    ferrule("image", "line/plc.toml", "-o", "plc.hex").refused("the board has room for")
    plain = ferrule("check", "line/plc.toml")
    assert plain.status == 0 and "for a Linux gateway only" in plain.err
    linux = ferrule("check", "line/plc.toml", "--target", "Linux")
    assert (linux.status, linux.err) == (0, "")

    room = int(re.search(r"room for (\d+)", result.err)[1])
    ferrule("init", "full", "plc", *(f"c{number}" for number in range(room)))
    assert ferrule("check", "full/plc.toml", "--target", "stm32").status == 0


def test_the_board_does_not_need_this_machines_interfaces(ferrule, elf, tmp_path):
    path = version1.install(tmp_path)
    path.write_text('plant = "frl-absent"\n' + path.read_text())
    assert ferrule("check", path, "--target", "stm32").status == 0
    ferrule("check", path, "--target", "linux").refused("no interface frl-absent")
    ferrule("check", path, "--target", "stm").refused("did you mean stm32?")


@pytest.mark.parametrize("contents", [None, b"", b"\x7fELF broken"])
def test_firmware_that_is_missing_or_damaged(ferrule, tmp_path, monkeypatch, contents):
    monkeypatch.setenv("FIRMWARE_BUILD", str(tmp_path))
    if contents is not None:
        Path("ferrule.elf").write_bytes(contents)
    result = ferrule("image", version1.install(tmp_path), "-o", "plc.hex")
    assert result.status == 1 and "run `make`" in result.err and result.err.count("\n") == 1
    assert ferrule("check", "plc.toml").status == 0


def test_a_stripped_image_is_refused(elf, tmp_path):
    binutil("strip", "--strip-debug", elf, "-o", tmp_path / "stripped.elf")
    with pytest.raises(Failure, match="debugging information is stripped"):
        Firmware(tmp_path / "stripped.elf").suites()


def test_the_footprint_adds_up_to_what_binutils_count(elf):
    text, data, bss = map(int, binutil("size", elf).splitlines()[1].split()[:3])
    measured = footprint.measure(Firmware(elf))
    assert (measured.flash, measured.ram) == (text + data, data + bss)
    assert sum(size.flash for size in measured.components.values()) == measured.flash
    assert sum(size.ram for size in measured.components.values()) == measured.ram
    for name in (
        "protocol",
        "gateway",
        "firmware",
        "libtomcrypt",
        "freertos",
        "lwip",
    ):
        assert measured.components[name].flash > 1000
    assert measured.components["stacks"].flash == 0 < measured.components["stacks"].ram
