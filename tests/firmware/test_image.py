"""What the ELF file holds, and where."""

import re

import pytest
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile

from ferrule import paths
from ferrule.board import builds, signed_image
from ferrule.board.capacity import Capacity
from ferrule.board.elf import Firmware
from ferrule.board.flash_map import (
    FLASH,
    IMAGE,
    LOADER,
    RUNNING,
    SLOT_ADDRESSES,
    SLOT_SIZE,
    STATE_ADDRESSES,
)
from ferrule.board.footprint import measure
from ferrule.config import keys
from ferrule.testbed import make_pair
from ferrule.wire import tunnel
from tests.support.boards import (
    board,
    build_firmware,
    bulk_frame,
    carriers,
    data_of,
    secured,
    secured_pair,
)

FLASH_LIMIT = 192 * 1024
RAM_LIMIT = 512 * 1024
LIMIT_WITHOUT_FRAME_BUFFERS = 160 * 1024
AXI_SRAM = range(0x2400_0000, 0x2408_0000)


def footprint(image):
    """Bytes of flash and of RAM."""
    with image.open("rb") as file:
        sections = [s for s in ELFFile(file).iter_sections() if s["sh_flags"] & SH_FLAGS.SHF_ALLOC]
        assert all(section.name.count(".") == 2 for section in sections)
        return (
            sum(s["sh_size"] for s in sections if s["sh_type"] != "SHT_NOBITS"),
            sum(s["sh_size"] for s in sections if s["sh_flags"] & SH_FLAGS.SHF_WRITE),
        )


def linked(image, word):
    code = [each for each in Firmware(image).symbols if each.is_function or each.is_variable]
    return [each.name for each in code if word in each.name]


def test_the_default_image_fits():
    flash, ram = footprint(paths.firmware_image())
    assert flash <= FLASH_LIMIT
    assert ram <= RAM_LIMIT
    frames = measure(Firmware(paths.firmware_image())).frame_buffers
    assert 0 < ram - frames <= LIMIT_WITHOUT_FRAME_BUFFERS


def test_the_arena_can_grow_into_free_sram_and_the_footprint_then_counts_it():
    firmware = Firmware(paths.firmware_image())
    costs = Capacity(firmware.path).costs
    (arena,) = [section for section in firmware.sections if section.name == ".bss.arena"]
    assert arena.size == costs.arena_reserved < costs.arena
    assert [section for section in firmware.sections if section.address in AXI_SRAM] == [arena]
    assert arena.address + costs.arena <= AXI_SRAM.stop
    _, ram = footprint(firmware.path)
    assert measure(firmware, arena.size - 1).ram == ram
    assert measure(firmware, arena.size + 1000).ram == ram + 1000


def test_flashing_the_image_touches_only_bank_1():
    with paths.firmware_image().open("rb") as file:
        segments = [s for s in ELFFile(file).iter_segments("PT_LOAD") if s["p_filesz"]]
    assert min(segment["p_paddr"] for segment in segments) == IMAGE.start
    assert all(segment["p_paddr"] + segment["p_filesz"] in IMAGE for segment in segments)


@pytest.fixture(scope="module")
def aes_image(tmp_path_factory):
    folder = tmp_path_factory.mktemp("image") / "firmware"
    done = build_firmware(folder, "SUITES=aes128-gcm aes192-gcm aes192-gmac")
    assert done.returncode == 0, done.stderr
    return folder / "ferrule.elf"


@pytest.mark.full
def test_an_image_links_only_its_own_suites_and_works_with_the_default_one(aes_image):
    for word in ("twofish", "chacha", "poly1305"):
        assert linked(paths.firmware_image(), word) != []
        assert linked(aes_image, word) == []

    a, b = make_pair()
    with secured(board(a, image=aes_image), b) as rig:
        rig.assert_both_ways_work()


@pytest.mark.parametrize("suite", ["aes192-gcm", "aes192-gmac"])
@pytest.mark.full
def test_the_cryp_unit_seals_with_a_192_bit_key_as_openssl_does(aes_image, suite):
    """Two boards would agree with each other on a key in the wrong registers."""
    with secured_pair(suite, image=aes_image) as rig:
        rig.assert_both_ways_work()
        a, b = rig.gateways
        frame = bulk_frame(99)
        assert rig.carry(a, b, [frame]) == [frame]
        (sealed,) = carriers(data_of(a.network_out))[-1:]
        (key,) = [key.key for key in rig.keys if key.sci == sealed[20:28]]

    assert len(key) == 24
    header, data, nonce = sealed[:28], bytes(tunnel.cut(frame, 1)[0]), sealed[20:28] + sealed[16:20]
    if suite.endswith("gmac"):
        header, data = header + data, b""
    assert sealed == header + AESGCM(key).encrypt(nonce, data, header)


def test_the_copies_of_the_flash_map_agree():
    script = (paths.root() / "firmware/boards/flash_map.ld").read_text()
    rows = re.findall(r"(\w+) \(\w+\) +: ORIGIN = (\w+), LENGTH = (\d+)K", script)
    at = {name: range(int(a, 0), int(a, 0) + int(size) * 1024) for name, a, size in rows}
    assert (at["LOADER"], at["RUNNING"], at["IMAGE"]) == (LOADER, RUNNING, IMAGE)
    assert tuple(at["STATES"][::SLOT_SIZE]) == STATE_ADDRESSES
    assert tuple(at["SLOTS"][::SLOT_SIZE]) == SLOT_ADDRESSES == (0x081C_0000, 0x081E_0000)
    assert range(LOADER.start, at["SLOTS"].stop) == FLASH

    description = (paths.board_models() / "board.repl").read_text()
    rows = re.findall(r"^flash\w+: .* <?(0x\w+)(?:, \+|\s+size: )(0x\w+)", description, re.M)
    assert [range(int(a, 0), int(a, 0) + int(b, 0)) for a, b in rows] == [
        range(LOADER.start, IMAGE.stop),
        at["STATES"],
        range(at["INCOMING"].start, FLASH.stop),
    ]


def test_the_loader_is_small_and_even_the_image_with_every_suite_can_be_signed():
    assert len(builds.loader().code) <= 32 * 1024
    key = keys.generate()
    image = signed_image.sign(
        Firmware(paths.catalogue_image()).code, key, "1.0.0", spare_key=keys.public_bytes(key)
    )
    assert len(image.data) <= len(RUNNING)
