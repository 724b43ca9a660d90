"""One emulated gateway: its ports, its console and its faults."""

import codecs
import zlib
from collections.abc import Callable
from typing import Literal, Protocol

from ferrule.board import commissioning
from ferrule.board.elf import Firmware
from ferrule.board.flash_map import IMAGE, LOADER, SLOT_ADDRESSES, SLOT_SIZE
from ferrule.board.kinds import Board
from ferrule.errors import BadInput
from ferrule.testbed.emulator.image import Image, load_image
from ferrule.testbed.emulator.records import KEY_RECORD, Block, BoardSpec, RngFault
from ferrule.testbed.emulator.renode import Report
from ferrule.testbed.emulator.status import Status, parse_status
from ferrule.testbed.frames import SECOND, SHORTEST_FRAME, Frame, Port

_KEY_FUNCTION = "frl_traffic_key_load"
# The port's output register, and the pin.
_LEDS = {"green": (0x5802_0414, 0), "yellow": (0x5802_1014, 1), "red": (0x5802_0414, 14)}


class _Emulator(Protocol):
    now_ns: int

    def run_until(self, done: Callable[[], bool], what: str, timeout_ns: int) -> None: ...
    def _command(self, *words: str | int | bytes) -> None: ...
    def _sync(self) -> None: ...


class EmulatedBoard:
    """One board of an Emulator. Its lists grow, in order of time, as the emulator runs."""

    def __init__(self, emulator: _Emulator, index: int, spec: BoardSpec) -> None:
        if len(spec.slots) > 2 or any(len(slot) > SLOT_SIZE for slot in spec.slots):
            raise BadInput(f"{spec.name}: there are two slots, of {SLOT_SIZE} bytes each")
        self.name = spec.name
        self.kind = spec.kind
        self.plant_in: list[Frame] = []
        self.plant_out: list[Frame] = []
        self.network_in: list[Frame] = []
        self.network_out: list[Frame] = []
        self.blocks: list[Block] = []
        """The code that ran while trace() was on."""
        self.console = ""
        """All that the firmware has printed, across resets, with plain line ends."""
        self.boots = 0
        """1 at first; one more after each reset, whatever caused it."""
        self._emulator = emulator
        self._index = index
        self._spec = spec
        self._image = load_image(spec.firmware) if spec.firmware else Image({}, {})
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._booted_at = 0  # in self.console
        self._value = ""

    @property
    def secured(self) -> bool:
        """Whether, since the last reset, the console has called a peer secured and not down."""
        states = {}
        for line in self._lines(self._booted_at):
            match line.split():
                case ["peer", name, state, *_]:
                    states[name] = state
        return "secured" in states.values()

    def send(
        self, port: Port, frame: bytes, at_ns: int | None = None, *, bad_fcs: bool = False
    ) -> None:
        """Puts a frame, given without FCS, on the wire into a port.

        Its first bit leaves at `at_ns` (by default now), or as soon after as the wire is free.
        A short frame is padded to 60 bytes. Any bytes may be sent.
        """
        frame = frame.ljust(SHORTEST_FRAME, b"\0")
        fcs = (zlib.crc32(frame) ^ bad_fcs).to_bytes(4, "little")
        self._command("send", port.value, max(at_ns or 0, self._emulator.now_ns), frame + fcs)

    def take(self, port: Port) -> list[Frame]:
        """Returns the frames that have left that port, and forgets all that have crossed it."""
        plant = port is Port.PLANT
        left = self.plant_out if plant else self.network_out
        taken = left.copy()
        left.clear()
        (self.plant_in if plant else self.network_in).clear()
        return taken

    def type(self, text: bytes) -> None:
        """Sends bytes to the console, at its baud rate."""
        self._command("type", text)

    def status(self) -> Status:
        """Asks the firmware for its status, and runs the emulator until it has answered."""
        start = len(self.console)
        self.type(b"s")
        self._emulator.run_until(
            lambda: "status end" in self._lines(start), f"the status of {self.name}", 2 * SECOND
        )
        return parse_status(self._lines(start))

    def busy_ns(self) -> int:
        """How long the core has been awake since the emulator started, polling included."""
        return int(self._ask("busy"), 16)

    def instructions(self) -> int:
        """How many the core has run since its last reset. A polling loop's turns are skipped."""
        return int(self._ask("instructions"), 16)

    def trace(self, on: bool = True) -> None:
        """Starts or stops recording `blocks`, which takes no emulated time."""
        self._command("trace", "on" if on else "off")

    def reset(self) -> None:
        """Presses the reset button. Flash keeps its contents."""
        self._ask("reset", "Pin")

    def flash(self, slot: bytes) -> None:
        """Resets the board with this in its first configuration slot, and the second erased."""
        self.reset()  # first, so that the firmware is not writing to the flash itself
        self.load(SLOT_ADDRESSES[0], slot.ljust(2 * SLOT_SIZE, b"\xff"))

    def power_cycle(self) -> None:
        """Flash keeps its contents, but for a word or a sector that was being written."""
        self._ask("reset", "PowerOn")

    def set_button(self, down: bool) -> None:
        """The user button."""
        self._command("button", "down" if down else "up")

    def lit_leds(self) -> set[str]:
        return {name for name, (output, pin) in _LEDS.items() if self.read(output) >> pin & 1}

    def set_link(self, port: Port, up: bool) -> None:
        """Plugs or unplugs this gateway's port. Its PHY reports the change; the peer's does not."""
        self._command("link", port.value, "up" if up else "down")

    def has_link(self, port: Port) -> bool:
        """As the other end of the cable sees it."""
        return self._ask("has-link", port.value) == "1"

    def set_rng_fault(self, fault: RngFault) -> None:
        """Breaks or mends the random number generator. A fault outlasts a reset."""
        self._command("rng", fault.value)

    def flip_on_bus(self, after: int, bits: int, *, in_frames: bool = False) -> None:
        """Damages one byte from the KSZ8851, after that many others, or others of its FIFO."""
        self._command("bus-flip", after, bits, "fifo" if in_frames else "any")

    def allow_early_frames(self, allowed: bool) -> None:
        """Whether the KSZ8851 takes a frame before the last has left, as Linux expects."""
        self._command("early-frames", "on" if allowed else "off")

    def hang(self, function: str) -> None:
        """Makes the next task that enters this function of the firmware spin there for ever."""
        self._command("hang", self.address_of(function))

    def address_of(self, function: str) -> int:
        if function not in self._image.functions:
            raise BadInput(f"{self._spec.firmware} has no function {function}")
        return self._image.functions[function]

    def read(self, address: int, size: Literal[1, 2, 4] = 4) -> int:
        """Reads a register or memory as a debugger would, in no emulated time."""
        return int(self._ask("read", address, size), 16)

    def write(self, address: int, value: int, size: Literal[1, 2, 4] = 4) -> None:
        """Writes likewise. A violation is raised by the next call that reads or runs."""
        self._command("write", address, size, value)

    def dump(self, address: int, size: int) -> bytes:
        """Reads a range of memory."""
        return bytes.fromhex(self._ask("dump", address, size))

    def load(self, address: int, data: bytes) -> None:
        """Writes a range of memory, flash included."""
        if data:
            self._command("load", address, data)

    def _power_on(self) -> None:
        spec = self._spec
        slots = zip(SLOT_ADDRESSES, spec.slots, strict=False)
        for address, data in (*self._bank_1().items(), *slots):
            self.load(address, data)
        if spec.kind is Board.PARALLEL:
            self._command("parallel-bus")
        self._command("revision", spec.revision)
        if not spec.plant_chip:
            self._command("remove-plant-chip")
        if not spec.plant_partner_negotiates:
            self._command("fix-plant-partner")
        if spec.plant_partner_is_slow:
            self._command("slow-plant-partner")
        self._command("bus-limit", spec.bus_limit_hz)
        self._command("hse", spec.hse_hz)
        if spec.damaged_word is not None:
            self._command("damage-flash", spec.damaged_word)
        if _KEY_FUNCTION in self._image.functions:
            self._command("watch", self.address_of(_KEY_FUNCTION), KEY_RECORD.size)
        self._command("reset", "PowerOn")

    def _bank_1(self) -> dict[int, bytes]:
        spec, flash = self._spec, self._image.flash
        if spec.loader and spec.firmware:
            return commissioning.contents(Firmware(spec.firmware), spec.owner)
        # The processor takes its stack and its first instruction from the start of the flash.
        return flash | {LOADER.start: flash.get(IMAGE.start, b"")[:8]}

    def _record(self, report: Report) -> None:
        match report.kind:
            case "boot":
                self.boots += 1
                self._booted_at = len(self.console)
            case "console":
                text = self._decoder.decode(bytes.fromhex(report.details))
                self.console += text.replace("\r", "")
            case "block":
                self.blocks.append(Block(report.time_ns, *map(int, report.details.split())))
            case "value":
                self._value = report.details
            case frames:
                getattr(self, frames).append(Frame(report.time_ns, bytes.fromhex(report.details)))

    def _lines(self, start: int) -> list[str]:
        """The whole lines from that place in the console on."""
        return self.console[start:].split("\n")[:-1]

    def _ask(self, *words: str | int | bytes) -> str:
        """Waits until the command is done, and returns its answer, if it has one."""
        self._command(*words)
        self._emulator._sync()
        return self._value

    def _command(self, *words: str | int | bytes) -> None:
        self._emulator._command(self._index, *words)
