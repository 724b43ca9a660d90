"""`--listen [ADDRESS:]PORT`, which is on loopback unless it names an address."""

import contextlib
import socket
from collections.abc import Iterator

from ferrule.errors import BadInput, Failure


@contextlib.contextmanager
def at(listen: str) -> Iterator[tuple[str, int]]:
    """Gives the address and the port, and explains why the block could not listen there."""
    host, _, port = listen.rpartition(":")
    if not port.isascii() or not port.isdigit() or len(port) > 5 or int(port) > 65535:
        raise BadInput(f"--listen {listen}: give a port, or an address and a port, as in :9745")
    try:
        yield host.strip("[]") or "127.0.0.1", int(port)
    except (socket.gaierror, UnicodeError):
        raise Failure(f"cannot listen on {listen}: no such address") from None
    except OSError as error:
        raise Failure(f"cannot listen on {listen}: {error.strerror}") from None
