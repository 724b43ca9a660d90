"""`ferrule image`: loader, firmware and one gateway's key and configuration, in Intel HEX."""

from collections.abc import Iterator
from enum import IntEnum
from pathlib import Path

from ferrule import files
from ferrule.board import builds, commissioning, flash_map
from ferrule.board.commissioning import Owner
from ferrule.board.elf import Firmware
from ferrule.config import binary
from ferrule.config.model import Gateway

_LINE_BYTES = 32


class _Kind(IntEnum):
    DATA = 0
    END = 1
    UPPER_ADDRESS = 4
    ENTRY = 5


def write(gateway: Gateway, firmware: Firmware, owner: Owner, path: Path) -> None:
    files.require_same_kind(path, b":", "an Intel HEX file")
    config = binary.compile_config(gateway.config)
    # A programmer erases only the sectors that the file touches. With a copy in each, no slot of
    # the board's earlier life is left to win by its sequence number.
    slots = {
        address: binary.pack_slot(gateway.key, config, sequence)
        for sequence, address in enumerate(flash_map.SLOT_ADDRESSES, 1)
    }
    lines = _intel_hex(commissioning.contents(firmware, owner) | slots)
    files.replace(path, "".join(lines).encode(), secret=True)


def firmware_alone(firmware: Firmware, owner: Owner | None) -> bytes:
    """This file touches no sector of bank 2, so programming it leaves the slots as they are."""
    return "".join(_intel_hex(commissioning.contents(firmware, owner))).encode()


def _intel_hex(pieces: dict[int, bytes]) -> Iterator[str]:
    """Each piece starts at a multiple of the line's size, so no line crosses 64 KB."""
    upper = None
    for start, data in pieces.items():
        for offset in range(0, len(data), _LINE_BYTES):
            high, low = divmod(start + offset, 0x10000)
            if high != upper:
                upper = high
                yield _line(_Kind.UPPER_ADDRESS, 0, high.to_bytes(2, "big"))
            yield _line(
                _Kind.DATA, low, data[offset : offset + _LINE_BYTES].ljust(_LINE_BYTES, b"\xff")
            )
    yield _line(_Kind.ENTRY, 0, builds.loader().entry.to_bytes(4, "big"))
    yield _line(_Kind.END, 0, b"")


def _line(kind: _Kind, address: int, data: bytes) -> str:
    body = bytes([len(data)]) + address.to_bytes(2, "big") + bytes([kind]) + data
    return f":{body.hex().upper()}{-sum(body) & 0xFF:02X}\n"
