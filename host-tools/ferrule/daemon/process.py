"""Starts ferruled and talks to it, as gateway/linux/control/control.h describes."""

import contextlib
import socket
import struct
import subprocess
import threading
from collections.abc import Callable
from typing import IO, Any

from ferrule import paths
from ferrule.config import binary
from ferrule.config.model import Gateway
from ferrule.errors import BadInput, Failure, FerruleError
from ferrule.manage import status
from ferrule.manage.channel import Channel

_LOG_LINE_MAX = 2048


class Ended(Failure):
    """The daemon has ended, and has said why in its log."""

    def __init__(self) -> None:
        super().__init__("the gateway has stopped")


class Daemon(Channel):
    """It stops by itself if this process dies. It forwards nothing before configure()."""

    def __init__(
        self,
        plant: str,
        network: str,
        *,
        key_log: IO[bytes] | None = None,
        journal: IO[bytes] | None = None,
        poll_core: int | None = None,
        log: IO[bytes] | None = None,
        popen: Callable[..., subprocess.Popen[Any]] = subprocess.Popen,
    ) -> None:
        """Without `log` it shares our standard error. `popen` may be a Namespace's."""
        super().__init__("the gateway")
        program = paths.daemon_program()
        self._socket, theirs = socket.socketpair()
        self._store, their_store = socket.socketpair()
        self._answers = self._socket.makefile("rb")
        try:
            self._process = popen(
                [
                    program,
                    plant,
                    network,
                    str(their_store.fileno()),
                    str(journal.fileno() if journal else -1),
                    str(-1 if poll_core is None else poll_core),
                    *(["--keylog"] if key_log else []),
                ],
                pass_fds=[each.fileno() for each in (their_store, journal) if each],
                stdin=theirs,
                stdout=key_log or subprocess.DEVNULL,
                stderr=log,
            )
        except OSError as error:
            raise Failure(f"cannot start {program}: {error.strerror}") from None
        finally:
            theirs.close()
            their_store.close()

    def close(self) -> None:
        self.ask_to_stop()
        self.wait()
        self._answers.close()
        self._socket.close()
        self._store.close()

    def fileno(self) -> int:
        """Turns readable when the daemon has stopped forwarding."""
        return self._socket.fileno()

    def configure(self, gateway: Gateway) -> None:
        self.run_slot(binary.pack_slot(gateway.key, binary.compile_config(gateway.config)))

    def run_slot(self, slot: bytes) -> None:
        """After BadInput it runs on as it was."""
        if refusal := self._ask(b"C", slot):
            raise BadInput(refusal.decode(errors="replace"))

    def keep_slots(self, keep: Callable[[bytes], None]) -> None:
        """Calls `keep` on a thread of its own with each slot that must outlast the daemon."""

        def problem_with(slot: bytes) -> bytes:
            try:
                keep(slot)
            except FerruleError as error:
                return _log_line(str(error))
            return b""

        def serve() -> None:
            with contextlib.suppress(OSError), self._store.makefile("rb") as stream:
                while (slot := _read_message(stream)) is not None:
                    self._store.sendall(_message(problem_with(slot)))

        threading.Thread(target=serve, daemon=True).start()

    def log(self, line: str) -> None:
        """In order with its own lines, and like them without waiting for a reader."""
        self._ask(b"L", _log_line(line))

    def exchange(self, request: bytes) -> bytes:
        return self._ask(b"M", request)

    def status(self) -> status.Status:
        engine, rings = struct.unpack(">II", self._ask(b"S", b""))
        return status.read(self) | {"memory": {"engine": engine, "rings": rings}}

    def ask_to_stop(self) -> None:
        self._process.terminate()

    def wait(self) -> int:
        """Its exit status, which is negative if a signal killed it."""
        return self._process.wait()

    def _ask(self, letter: bytes, body: bytes) -> bytes:
        try:
            self._socket.sendall(letter + _message(body))
            answer = _read_message(self._answers)
        except ConnectionError:
            raise Ended from None
        if answer is None:
            raise Ended
        return answer


def _log_line(text: str) -> bytes:
    return " ".join(text.splitlines()).encode(errors="replace")[:_LOG_LINE_MAX]


def _message(body: bytes) -> bytes:
    return len(body).to_bytes(4) + body


def _read_message(stream: IO[bytes]) -> bytes | None:
    head = stream.read(4)
    message = stream.read(int.from_bytes(head))
    return message if len(head) == 4 and len(message) == int.from_bytes(head) else None
