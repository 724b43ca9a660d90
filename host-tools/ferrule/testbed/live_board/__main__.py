"""An emulated board between the interfaces `plant` and `network`, as `ferrule run` is for Linux.

`ferrule lab` starts one of these for each board, with the configuration as its argument. It logs
the board's console to standard error, and answers `ferrule status` from there. On SIGHUP it flashes
the configuration, if that has changed, and on SIGUSR1 it cuts the power for a moment. With a second
argument, or a file that has no private key, the board starts blank.
"""

import contextlib
import itertools
import secrets
import signal
import socket
import sys
import time
from pathlib import Path

from pyroute2 import IPRoute

from ferrule.board import builds
from ferrule.board.elf import Firmware
from ferrule.config import toml_reader
from ferrule.errors import Failure, FerruleError
from ferrule.manage import status_socket
from ferrule.site import update_keys
from ferrule.testbed import MS, SECOND, BoardSpec, Emulator, Port, links, slot_of, wire_time_ns
from ferrule.testbed.live_board.console import Console
from ferrule.testbed.live_board.pacing import Pacer, Step
from ferrule.testbed.raw_port import RawPort

# A veth has no speed, so a sender can offer far more than the board's 100 Mbit/s. This much waits,
# as it would in a switch.
_BACKLOG_MAX_NS = 100 * MS
_FRAMES_PER_STEP = 2000
_CARRIER_POLL_NS = 250 * MS
_SIGNALS = {signal.SIGHUP, signal.SIGUSR1}


def _read_slot(file: Path, image: Path) -> bytes:
    """What `ferrule image` would put into the flash of a board with that firmware."""
    gateway = toml_reader.load(file)
    Firmware(image).require_suites(gateway.config.suites)
    return slot_of(gateway)


class _Cable:
    """Joins a port of the board to the interface of the same name."""

    def __init__(self, emulator: Emulator, port: Port, interface: RawPort, route: IPRoute) -> None:
        self._emulator, self._port, self._interface, self._route = emulator, port, interface, route
        self._board = emulator.gateways[0]
        self._free_ns = 0
        self._warned: set[str] = set()
        route.link("set", ifname=port.value, mtu=links.MTU_WITH_TAG)

    def feed(self, step: Step) -> None:
        # The kernel stamps frames by the time of day.
        to_monotonic_ns = time.monotonic_ns() - time.time_ns()
        for frame in itertools.islice(self._interface.read(), _FRAMES_PER_STEP):
            if frame.outgoing:
                continue
            due_ns = self._emulator.now_ns + step.offset_of(frame.time_ns + to_monotonic_ns)
            start_ns = max(due_ns, self._free_ns)
            if start_ns - self._emulator.now_ns > _BACKLOG_MAX_NS:
                self._warn_of_overflow()
            else:
                self._free_ns = start_ns + wire_time_ns(len(frame.data))
                self._board.send(self._port, frame.data, start_ns)

    def drain(self) -> None:
        for frame in self._board.take(self._port):
            try:
                self._interface.send(frame.data)
            except Failure as error:
                if self._has_carrier():
                    self._warn(str(error))

    def inspect(self) -> None:
        self._board.set_link(self._port, self._has_carrier())
        if self._interface.lost():
            self._warn_of_overflow()

    def _has_carrier(self) -> bool:
        return links.has_carrier(self._route, self._port.value)

    def _warn_of_overflow(self) -> None:
        self._warn(f"frames were lost before the {self._port.value} port: too many came at once")

    def _warn(self, text: str) -> None:
        if text not in self._warned:
            self._warned.add(text)
            _log(f"warning: {text}")


class _LiveBoard:
    def __init__(
        self,
        file: Path,
        image: Path,
        slot: bytes,
        emulator: Emulator,
        cables: list[_Cable],
        server: socket.socket,
    ) -> None:
        self._file, self._image, self._slot = file, image, slot
        self._emulator, self._cables = emulator, cables
        self._board = emulator.gateways[0]
        self._console = Console(self._board, server)

    def run(self) -> None:
        _log(f"serial port {self._console.device}")
        pacer = Pacer(time.monotonic_ns())
        inspect_at_ns = 0
        while True:
            caught = signal.sigtimedwait(_SIGNALS, pacer.pause_ns(time.monotonic_ns()) / SECOND)
            if caught and caught.si_signo == signal.SIGHUP:
                self._reflash()
            elif caught:
                self._board.power_cycle()
                _log("power cycled")
            step = pacer.step(time.monotonic_ns())
            for cable in self._cables:
                cable.feed(step)
            self._emulator.run(step.emulated_ns)
            for cable in self._cables:
                cable.drain()
            if self._emulator.now_ns >= inspect_at_ns:
                inspect_at_ns = self._emulator.now_ns + _CARRIER_POLL_NS
                for cable in self._cables:
                    cable.inspect()
            self._emulator.keys.clear()
            for line in self._console.poll():
                _log(line)
            if news := pacer.news():
                _log(news)

    def _reflash(self) -> None:
        if not self._slot:
            _log("it is not flashed, since it started blank; use `ferrule apply`")
            return
        try:
            slot = _read_slot(self._file, self._image)
        except FerruleError as error:
            _log(f"error: the reload failed, so the old configuration runs on: {error}")
            return
        if slot != self._slot:
            self._board.flash(slot)
            self._slot = slot
            _log(f"flashed {self._file}; restarting")


def _log(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


def _serve(file: Path, *, blank: bool) -> None:
    image = builds.to_try(toml_reader.read(file).config.suites).path
    slot = b"" if blank or not toml_reader.read(file).key else _read_slot(file, image)
    owner = update_keys.known(file.parent) if slot else None
    board = BoardSpec("the board", image, [slot], loader=True, owner=owner)
    with contextlib.ExitStack() as stack:
        server = stack.enter_context(status_socket.listen(file))
        # With a fixed seed, every run would use the same traffic keys and packet numbers.
        emulator = stack.enter_context(Emulator([board], seed=secrets.randbits(64)))
        route = stack.enter_context(IPRoute())
        cables = [_Cable(emulator, p, stack.enter_context(RawPort(p.value)), route) for p in Port]
        _LiveBoard(file, image, slot, emulator, cables, server).run()


if __name__ == "__main__":
    signal.pthread_sigmask(signal.SIG_BLOCK, _SIGNALS)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    try:
        _serve(Path(sys.argv[1]), blank=len(sys.argv) > 2)
    except FerruleError as failure:
        _log(f"error: {failure}")
        sys.exit(failure.exit_status)
