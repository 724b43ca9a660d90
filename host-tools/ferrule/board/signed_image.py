"""Firmware in MCUboot's image format. imgtool writes it, and the board judges it."""

import contextlib
import hashlib
import io
import re
import struct
from dataclasses import dataclass
from pathlib import Path

from ferrule import files
from ferrule.board import flash_map
from ferrule.config import keys
from ferrule.errors import BadInput

HEADER_SIZE = flash_map.IMAGE.start - flash_map.RUNNING.start
MAGIC = (0x96F3B83D).to_bytes(4, "little")

_ID_SIZE = 16
_SIZE_MAX = len(flash_map.RUNNING)
_HEADER = struct.Struct("<4s4xHHI4xBBHI4x")
_TLV = struct.Struct("<HH")
_SHA256, _ECDSA, _SECURITY_COUNTER, _SPARE_KEY = 0x10, 0x22, 0x50, 0xA0


@dataclass(frozen=True)
class SignedImage:
    data: bytes
    id: bytes
    version: str
    security_counter: int


def sign(
    code: bytes,
    key: keys.PrivateKey,
    version: str,
    security_counter: int | None = None,
    spare_key: bytes | None = None,
) -> SignedImage:
    """Without a counter, the version gives it."""
    from imgtool.image import Image
    from imgtool.keys import ECDSA256P1
    from imgtool.version import SemiSemVersion

    image = Image(
        version=SemiSemVersion(*version_numbers(version), 0),
        header_size=HEADER_SIZE,
        align=flash_map.WORD_SIZE,
        max_align=flash_map.WORD_SIZE,
        security_counter="auto" if security_counter is None else security_counter,
    )
    image.payload = image.infile_data = bytes(HEADER_SIZE) + code
    tlvs = {_SPARE_KEY: spare_key} if spare_key else None
    with contextlib.redirect_stdout(io.StringIO()):  # it prints its steps
        image.create(ECDSA256P1(key), "hash", None, custom_tlvs=tlvs)
    try:
        return parse(bytes(image.payload))
    except ValueError as error:
        raise BadInput(f"the firmware {error}; build it with fewer SUITES") from None


def version_numbers(version: str) -> tuple[int, ...]:
    found = re.fullmatch(r"v?([0-9]{1,3})\.([0-9]{1,3})\.([0-9]{1,5})", version.strip())
    numbers = tuple(map(int, found.groups())) if found else ()
    if not numbers or max(numbers[:2]) > 0xFF or numbers[2] > 0xFFFF:
        raise BadInput(f"--version {version}: give three numbers, as in 1.2.3, up to 255.255.65535")
    return numbers


def read(path: Path) -> SignedImage:
    try:
        return parse(files.read_bytes(path))
    except ValueError as error:
        raise BadInput(f"{path}: {error}") from None


def parse(data: bytes) -> SignedImage:
    """Finds what needs no key, so that a bad file is not sent first. Raises ValueError."""
    if not data.startswith(MAGIC):
        raise ValueError("is no signed image; `ferrule sign` makes one, as a binary file")
    try:
        _, header_size, signed_size, code_size, *version, build = _HEADER.unpack_from(data)
        trailer = header_size + code_size + signed_size
        signed, _ = _tlvs(data, trailer - signed_size) if signed_size else ({}, 0)
        others, end = _tlvs(data, trailer)
    except struct.error:
        raise ValueError("is cut short, or damaged") from None
    if end > _SIZE_MAX:
        raise ValueError(f"is too large: it has {end:,} bytes, and a board takes {_SIZE_MAX:,}")
    if not others.keys() >= {_SHA256, _ECDSA}:
        raise ValueError("is not signed with ECDSA P-256")
    if hashlib.sha256(data[:trailer]).digest() != others[_SHA256]:
        raise ValueError("has been altered since it was signed")
    automatic = struct.pack("<HBB", *version[::-1])
    return SignedImage(
        data[:end],  # without the padding that imgtool can add
        others[_SHA256][:_ID_SIZE],
        ".".join(map(str, version)) + f"+{build}" * bool(build),
        int.from_bytes(signed.get(_SECURITY_COUNTER, automatic), "little"),
    )


def _tlvs(data: bytes, start: int) -> tuple[dict[int, bytes], int]:
    """Those of the list at `start`, and where it ends."""
    end = start + _TLV.unpack_from(data, start)[1]
    found, offset = {}, start + _TLV.size
    while offset < end:
        kind, size = _TLV.unpack_from(data, offset)
        (found[kind],) = struct.unpack_from(f"{size}s", data, offset + _TLV.size)
        offset += _TLV.size + size
    return found, end
