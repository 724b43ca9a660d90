"""Changes to frames, as someone on the cable can make them without a key."""

from collections.abc import Iterable
from typing import Any

from scapy.contrib.macsec import MACsec
from scapy.layers.l2 import Ether

import ferrule.layers  # noqa: F401 (binds our layers)


def flipped(frame: bytes, index: int, mask: int) -> bytes:
    changed = bytearray(frame)
    changed[index] ^= mask
    return bytes(changed)


def each_bit_flipped(frame: bytes, indices: Iterable[int]) -> list[bytes]:
    return [flipped(frame, index, 1 << bit) for index in indices for bit in range(8)]


def each_byte_changed(frame: bytes) -> list[bytes]:
    """Of a tagged frame, leaving out the outer tag, which is not authenticated."""
    indices = [*range(12), *range(16, len(frame))]
    return [flipped(frame, index, 1 << index % 8) for index in indices]


def security_tag(frame: bytes) -> dict[str, Any]:
    """SCI, AN and PN, or nothing if the frame is not a secured one."""
    tag = Ether(frame).getlayer(MACsec)
    return {name: tag.getfieldval(name) for name in ("SCI", "AN", "PN")} if tag else {}


def relabelled(frame: bytes, **fields: Any) -> bytes:
    """With these fields of its security tag, if it has one."""
    packet = Ether(frame)
    if tag := packet.getlayer(MACsec):
        for name, value in fields.items():
            tag.setfieldval(name, value)
    return bytes(packet)


def passed_off_as(frame: bytes, model: bytes) -> bytes:
    """With the SCI and AN of another link's frame, and a PN that that link has not used."""
    tag = security_tag(model)
    return relabelled(frame, **tag | {"PN": tag["PN"] + 10_000}) if tag else frame
