"""The plain values that go into and come out of the emulator."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import Literal

from ferrule.board.commissioning import Owner
from ferrule.board.kinds import REFERENCE, Board
from ferrule.errors import Failure
from ferrule.wire.key_log import TrafficKey


class Violation(Failure):
    """The firmware used a chip in a way that its documentation forbids."""


class RngFault(Enum):
    NONE = "None"
    SEED_ERROR = "SeedError"  # RNG_SR.SECS and SEIS, again after every recovery
    CLOCK_ERROR = "ClockError"  # RNG_SR.CECS and CEIS
    STUCK = "Stuck"  # no flag, and the same word for ever


@dataclass(frozen=True)
class BoardSpec:
    """What one gateway boots from. The rest of its flash is erased."""

    name: str
    firmware: Path | None
    """An ELF file with its symbols. Without one the core stays halted, and a test drives it."""
    slots: Sequence[bytes] = ()
    """The contents of none, the first or both of the configuration slots."""
    kind: Board = REFERENCE
    loader: bool = False
    """Whether it starts through the loader, as a board does. Otherwise the code runs at once."""
    owner: Owner | None = None
    """Of its updates, if it has the loader."""
    revision: Literal["V", "Y"] = "V"
    """Of the STM32. The older Y has no NPBLB in its CRYP unit."""
    plant_chip: bool = True
    """Whether the KSZ8851 is fitted."""
    plant_partner_negotiates: bool = True
    plant_partner_is_slow: bool = False
    """Its link is reported at 10 Mbit/s."""
    bus_limit_hz: int = 40_000_000
    """Above this SPI clock, or this many parallel accesses a second, the wires lose bits."""
    hse_hz: int = 8_000_000
    damaged_word: int | None = None
    """The address of a flash word in bank 2 that reads with a double ECC error."""


@dataclass(frozen=True)
class Block:
    """A run of instructions without a branch, as the core began it."""

    time_ns: int
    address: int
    instructions: int
    """How many the core had run before it."""


KEY_RECORD = struct.Struct("8sBB96s32s")
"""What the firmware passes to frl_traffic_key_load()."""


def unpack_key(record: bytes) -> TrafficKey:
    sci, an, size, key, suite = KEY_RECORD.unpack(record)
    return TrafficKey(sci, an, suite.partition(b"\0")[0].decode(errors="replace"), key[:size])
