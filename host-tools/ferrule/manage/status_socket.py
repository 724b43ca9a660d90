"""The sockets of a running gateway: one gives its status to any client, and one takes requests.

They lie in a private folder whose name has a hash of the configuration's path and a random part.
So the path is short, needs no right to the configuration's folder, is the same from every network
and user namespace, and cannot be taken in advance by another user.
"""

import contextlib
import hashlib
import json
import os
import shutil
import socket
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ferrule.errors import BadInput, Failure

IN_LAB = "FERRULE_IN_LAB"
"""Set by `ferrule lab --enter`. Only from there does an emulated board's address lead to it."""

_SHARED = Path("/tmp")  # not $TMPDIR, which differs between logins
_SERVICES = Path("/run/ferrule")  # holds each systemd service's RuntimeDirectory
_NAME = "status"
_REQUESTS = "requests"
_TIMEOUT_SECONDS = 10


def _prefix(file: Path) -> str:
    return f"ferrule-{hashlib.sha256(os.fsencode(os.path.realpath(file))).hexdigest()[:16]}-"


def _owner(path: Path) -> int | None:
    try:
        return path.stat(follow_symlinks=False).st_uid
    except OSError:
        return None


def folders(file: Path) -> list[Path]:
    """Those of this file's gateways, dead or alive. A stranger's could give a false status."""
    if not (hasattr(socket, "AF_UNIX") and hasattr(os, "geteuid")):
        return []  # No gateway runs on such a system.
    pattern = _prefix(file) + "*"
    trusted = {0, os.geteuid(), _owner(Path(os.path.realpath(file)))} - {None}
    shared = [folder for folder in _SHARED.glob(pattern) if _owner(folder) in trusted]
    return sorted(_SERVICES.glob(f"*/{pattern}")) + sorted(shared)


def _connect(folder: Path, name: str = _NAME) -> socket.socket:
    if sys.platform == "win32":
        raise NotImplementedError
    kind = socket.SOCK_STREAM if name == _NAME else socket.SOCK_SEQPACKET
    client = socket.socket(socket.AF_UNIX, kind)
    client.settimeout(_TIMEOUT_SECONDS)
    try:
        client.connect(os.fspath(folder / name))
    except OSError:
        client.close()
        raise
    return client


def _refuse_rival(file: Path, own: Path) -> None:
    for folder in set(folders(file)) - {own}:
        try:
            _connect(folder).close()
        except ConnectionRefusedError:
            shutil.rmtree(folder, ignore_errors=True)  # left by a gateway that was killed
        except (FileNotFoundError, NotADirectoryError, PermissionError):
            continue
        except (BlockingIOError, TimeoutError):
            raise Failure(f"{file} is already running, but does not answer") from None
        else:
            raise Failure(f"{file} is already running; send SIGHUP to reload it")


@contextlib.contextmanager
def listen(file: Path) -> Iterator[socket.socket]:
    """Fails if a gateway of this file is running."""
    if sys.platform == "win32":
        raise NotImplementedError
    import fcntl

    service = Path(os.environ.get("RUNTIME_DIRECTORY", "/"))
    base = service if service.parent == _SERVICES else _SHARED
    with contextlib.ExitStack() as undo:
        try:
            folder = Path(tempfile.mkdtemp(prefix=_prefix(file), dir=base))
            undo.callback(shutil.rmtree, folder, ignore_errors=True)
            lock = os.open(folder, os.O_RDONLY)
            undo.callback(os.close, lock)
            fcntl.flock(lock, fcntl.LOCK_EX)  # systemd-tmpfiles does not age a locked folder out
            server = undo.enter_context(socket.socket(socket.AF_UNIX))
            # Under its real name only once it listens, or a rival would take it for stale.
            draft = folder / "new"
            server.bind(os.fspath(draft))
            draft.chmod(0o600)
            server.listen()
            draft.rename(folder / _NAME)
        except OSError as error:
            reason = error.strerror or error
            raise Failure(f"cannot make the status socket in {base}: {reason}") from None
        _refuse_rival(file, folder)
        yield server


def listen_for_requests(beside: socket.socket) -> socket.socket:
    """In the folder of what listen() gave."""
    if sys.platform == "win32":
        raise NotImplementedError
    path = Path(beside.getsockname()).with_name(_REQUESTS)
    server = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    server.bind(os.fspath(path))
    path.chmod(0o600)
    server.listen()
    return server


def _forbidden(file: Path) -> Failure:
    return Failure(f"the gateway of {file} belongs to another user; ask as that user, or root")


def connect_for_requests(file: Path) -> socket.socket | None:
    for folder in folders(file):
        try:
            return _connect(folder, _REQUESTS)
        except PermissionError:
            raise _forbidden(file) from None
        except (BlockingIOError, TimeoutError):
            raise Failure(f"the gateway of {file} does not answer") from None
        except OSError:
            continue
    return None


def ask(file: Path) -> dict[str, Any]:
    if (status := ask_if_running(file)) is None:
        raise Failure(f"no gateway of {file} is running; `ferrule run` starts one")
    return status


def ask_if_running(file: Path) -> dict[str, Any] | None:
    """The status of this file's gateway. The file itself is not read: it may have been spoilt."""
    forbidden = False
    for folder in folders(file):
        try:
            with _connect(folder) as client, client.makefile("rb") as stream:
                status: dict[str, Any] = json.load(stream)
                return status
        except PermissionError:
            forbidden = True
        except (BlockingIOError, TimeoutError):
            raise Failure(f"the gateway of {file} does not answer") from None
        except (OSError, ValueError):
            continue  # stale, or stopping
    if forbidden:
        raise _forbidden(file)
    try:
        file.stat()
    except OSError as error:
        raise BadInput(f"{file}: {(error.strerror or '').lower()}") from None
    return None
