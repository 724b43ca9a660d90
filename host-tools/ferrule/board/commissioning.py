"""What a cable writes to bank 1: the loader, the signed firmware and the loader's first state."""

import struct
import zlib
from importlib import metadata
from typing import NamedTuple

from ferrule.board import builds, flash_map, signed_image
from ferrule.board.elf import Firmware
from ferrule.board.signed_image import SignedImage
from ferrule.config import keys

_VERSION = 1
_STATE = struct.Struct(">BxI16s65s65s65s51x")  # gateway/manage/firmware/boot_state.h


class Owner(NamedTuple):
    """The public keys of those who may sign a board's updates."""

    key: bytes
    spare: bytes | None


def contents(firmware: Firmware, owner: Owner | None) -> dict[int, bytes]:
    """By address. The firmware is signed with a key that exists only here, so commissioning needs
    no secret of the owner's. The board forgets that key with its first update."""
    key = keys.generate()
    image = signed_image.sign(firmware.code, key, metadata.version("ferrule"))
    state = first_state(image, keys.public_bytes(key), owner)
    # A programmer erases only the sectors that it writes, so each of the two gets the state.
    return {
        flash_map.LOADER.start: builds.loader().code,
        flash_map.RUNNING.start: image.data,
        **{at: sector_with(state, n) for n, at in enumerate(flash_map.STATE_ADDRESSES, 1)},
    }


def first_state(image: SignedImage, cable_key: bytes, owner: Owner | None) -> bytes:
    signers = (owner.key, owner.spare or b"") if owner else (b"", b"")
    return _STATE.pack(_VERSION, image.security_counter, image.id, cable_key, *signers)


def sector_with(state: bytes, sequence: int) -> bytes:
    """As gateway/manage/storage/journal.c writes one."""
    return _record(b"FRLJ", struct.pack(">HI", _VERSION, sequence)) + _record(b"FRLE", state)


def _record(magic: bytes, content: bytes) -> bytes:
    checked = struct.pack(">IH", 0, len(content)) + content
    record = magic + zlib.crc32(checked).to_bytes(4) + checked
    return record + bytes(-len(record) % flash_map.WORD_SIZE)
