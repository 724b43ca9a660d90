"""Requests and their replies."""

import itertools
import struct
import time
from abc import ABC, abstractmethod
from enum import IntEnum
from typing import Self

from ferrule.errors import Failure

_TRIES = 300  # with a gateway that says "later"; a sector takes up to 4 s to erase
_PAUSE_SECONDS = 0.1
_PAGE_HEAD = struct.Struct(">II")


class Request(IntEnum):
    STATUS = 1
    LOG = 2
    READ = 3
    NEW_KEY = 4
    REKEY = 5
    REBOOT = 6
    BEGIN = 7
    WRITE = 8
    APPLY = 9
    CONFIRM = 10
    OPEN = 11
    JOURNAL = 12
    FIRMWARE = 13
    BEGIN_IMAGE = 14
    WRITE_IMAGE = 15
    CHECK_IMAGE = 16
    ACTIVATE = 17
    CONFIRM_IMAGE = 18
    OWNER = 19


REPEATABLE = {r for r in Request if r < Request.REKEY or r >= Request.JOURNAL}
REPEATABLE -= {Request.CHECK_IMAGE, Request.ACTIVATE}
"""Doing one of these twice does no harm, and takes little time."""


class Reply(IntEnum):
    DONE = 0
    REFUSED = 1
    LATER = 2


class NoAnswer(Failure):
    """The request may or may not have been done."""


class Refused(Failure):
    """The gateway has changed nothing, and said why."""


class Channel(ABC):
    request_max = 500

    def __init__(self, name: str) -> None:
        self.name = name
        """The gateway's."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def exchange(self, request: bytes) -> bytes:
        """The reply, or NoAnswer."""

    def ask(self, request: Request, arguments: bytes = b"") -> bytes:
        for tries in itertools.count(1):
            reply = self.exchange(bytes([request]) + arguments)
            if reply[:1] == bytes([Reply.DONE]):
                return reply[1:]
            if reply[:1] != bytes([Reply.LATER]) or tries == _TRIES:
                break
            self.pause()
        raise Refused(f"{self.name} refuses: {reply[1:].decode(errors='replace')}")

    def pause(self) -> None:
        time.sleep(_PAUSE_SECONDS)

    def page(self, request: Request, cursor: int) -> tuple[int, int, bytes]:
        """The next cursor, the second word of the page's head, and the rest."""
        page = self.ask(request, cursor.to_bytes(4))
        if len(page) < _PAGE_HEAD.size:
            raise self.garbled()
        following, second = _PAGE_HEAD.unpack_from(page)
        return following, second, page[_PAGE_HEAD.size :]

    def read_all(self, request: Request) -> bytes:
        """It starts over if the configuration changes between two pages."""
        pages: list[bytes] = []
        cursor, generation = 0, None
        while True:
            following, seen, data = self.page(request, cursor)
            if generation not in (None, seen):
                pages, cursor, generation = [], 0, None
                continue
            pages.append(data)
            if following == 0:
                return b"".join(pages)
            if following <= cursor:
                raise self.garbled()
            cursor, generation = following, seen

    def garbled(self) -> Failure:
        return Failure(f"{self.name} gave a reply that this release cannot read")
