"""The socket of a `ferrule run` on this machine. Whoever may open it is an administrator."""

import socket

from ferrule.manage.channel import Channel, NoAnswer, Refused

RELOAD = b"\0"
"""A request for the supervisor itself: run the file as it is now."""


class Local(Channel):
    def __init__(self, name: str, client: socket.socket) -> None:
        super().__init__(name)
        self._socket = client

    def close(self) -> None:
        self._socket.close()

    def exchange(self, request: bytes) -> bytes:
        try:
            self._socket.send(request)
            if reply := self._socket.recv(1 << 16):
                return reply
        except OSError:
            pass
        raise NoAnswer(f"{self.name} has stopped, or does not answer")

    def reload(self) -> None:
        if refusal := self.exchange(RELOAD)[1:]:
            raise Refused(f"{self.name} refuses: {refusal.decode(errors='replace')}")
