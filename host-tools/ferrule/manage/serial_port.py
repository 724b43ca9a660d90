"""A board's serial port, which takes requests to claim a blank board, and signed firmware."""

import os
import re
import sys
import time
import zlib

import serial

from ferrule.errors import BadInput, Failure
from ferrule.manage.channel import Channel, NoAnswer

_BAUD = 115_200
_PAUSE_SECONDS = 0.001
_REPLY = re.compile(r"<((?:[0-9a-f]{2})+)([0-9a-f]{8})")
_NO_PORT = "it is missing or in use" if sys.platform == "win32" else "it is no serial port"
_USUALLY = {
    "win32": "has a name such as COM3, which Device Manager shows under Ports",
    "darwin": "is usually the one that `ls /dev/cu.usbmodem*` shows",
}.get(sys.platform, "is usually /dev/ttyACM0, and takes the group dialout")


class SerialPort(Channel):
    request_max = 21 + 64

    def __init__(self, device: str, timeout: float) -> None:
        super().__init__(f"the board on {device}")
        self._timeout, self._pending = timeout, b""
        try:
            self._port = serial.Serial(device, _BAUD, timeout=0.1, exclusive=True)
            self._port.reset_input_buffer()
        except (serial.SerialException, ValueError) as error:
            number = getattr(error, "errno", None)
            reason = os.strerror(number).lower() if number else _NO_PORT
            raise BadInput(
                f"{device}: cannot open it: {reason}; the ST-LINK's port {_USUALLY}"
            ) from None

    def close(self) -> None:
        self._port.close()

    def exchange(self, request: bytes) -> bytes:
        line = f"\n>{request.hex()}{zlib.crc32(request):08x}\n"
        deadline = time.monotonic() + self._timeout
        try:
            self._port.write(line.encode())
        except OSError:
            raise self._gone() from None
        while (text := self.next_line(deadline)) is not None:
            reply = _REPLY.fullmatch(text)
            if reply and zlib.crc32(bytes.fromhex(reply[1])) == int(reply[2], 16):
                return bytes.fromhex(reply[1])
        raise NoAnswer(
            f"no answer from {self.name} in {self._timeout:g} s: run `ferrule flash` first, close "
            "any terminal on that port, and see what the board prints when it is reset"
        )

    def next_line(self, deadline: float) -> str | None:
        while b"\n" not in self._pending:
            if time.monotonic() > deadline:
                return None
            try:
                # Wine reports a read that times out as a fault, so no read waits.
                if waiting := self._port.in_waiting:
                    self._pending += self._port.read(waiting)
                else:
                    time.sleep(_PAUSE_SECONDS)
            except OSError:
                raise self._gone() from None
        line, _, self._pending = self._pending.partition(b"\n")
        return line.decode(errors="replace").strip()

    def _gone(self) -> Failure:
        return Failure(f"{self.name} has been unplugged")
