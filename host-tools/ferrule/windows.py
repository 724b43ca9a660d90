"""What Windows does in its own way with files. Access lists take the place of modes."""

import contextlib
import errno
import msvcrt
import os
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import ntsecuritycon
import pathvalidate
import pywintypes
import win32api
import win32file
import win32security

assert sys.platform == "win32"  # Tells mypy to leave the rest alone elsewhere.

_LIST = win32security.DACL_SECURITY_INFORMATION
_EVERY_USER = ("S-1-1-0", "S-1-5-4", "S-1-5-11", "S-1-5-32-545")
"""Everyone, Interactive, Authenticated Users and Users, whose names depend on the language."""
_READING = ntsecuritycon.FILE_READ_DATA | ntsecuritycon.GENERIC_READ | ntsecuritycon.GENERIC_ALL
_BUSY_SECONDS = 2
_PAUSE_SECONDS = 0.02


@contextlib.contextmanager
def _os_errors() -> Iterator[None]:
    try:
        yield
    except pywintypes.error as error:
        raise OSError(None, error.strerror, None, error.winerror) from None


def is_usable_name(name: str) -> bool:
    """CON.toml would be the console, and "a." would become "a"."""
    return pathvalidate.is_valid_filename(name, platform="Windows")


@_os_errors()
def create(path: Path, *, secret: bool) -> int:
    """Gives a descriptor. A secret file has its access list before anybody can open it."""
    attributes = pywintypes.SECURITY_ATTRIBUTES()
    attributes.bInheritHandle = False
    if secret:
        # The user, the system and the administrators; nothing from the folder.
        rules = f"D:P(A;;FA;;;{_user()})(A;;FA;;;SY)(A;;FA;;;BA)"
        attributes.SECURITY_DESCRIPTOR = (
            win32security.ConvertStringSecurityDescriptorToSecurityDescriptor(
                rules, win32security.SDDL_REVISION_1
            )
        )
    handle = win32file.CreateFile(
        str(path), win32file.GENERIC_WRITE, 0, attributes, win32file.CREATE_NEW, 0, None
    )
    return msvcrt.open_osfhandle(int(handle.Detach()), os.O_WRONLY)


def _user() -> str:
    token = win32security.OpenProcessToken(win32api.GetCurrentProcess(), win32security.TOKEN_QUERY)
    user, _ = win32security.GetTokenInformation(token, win32security.TokenUser)
    return win32security.ConvertSidToStringSid(user)


@_os_errors()
def flush(path: Path) -> None:
    """It takes the right to write, and for a folder a flag that os.open() cannot give."""
    sharing = win32file.FILE_SHARE_READ | win32file.FILE_SHARE_WRITE | win32file.FILE_SHARE_DELETE
    handle = win32file.CreateFile(
        str(path),
        ntsecuritycon.FILE_APPEND_DATA,
        sharing,
        None,
        win32file.OPEN_EXISTING,
        win32file.FILE_FLAG_BACKUP_SEMANTICS,
        None,
    )
    with contextlib.closing(handle):
        win32file.FlushFileBuffers(int(handle))


def move(source: Path, path: Path) -> None:
    """A file that is open cannot be renamed, and a virus scanner opens each new one briefly."""
    deadline = time.monotonic() + _BUSY_SECONDS
    while time.monotonic() < deadline:
        with contextlib.suppress(PermissionError):
            return os.replace(source, path)
        time.sleep(_PAUSE_SECONDS)
    try:
        os.replace(source, path)
    except PermissionError:
        reason = f"{path.name} is in use or protected; close any program that has it open"
        raise PermissionError(errno.EACCES, reason) from None


def await_removal(path: Path) -> None:
    """A name that is removed stays for as long as another program is looking at it."""
    deadline = time.monotonic() + _BUSY_SECONDS
    while os.path.lexists(path) and time.monotonic() < deadline:
        time.sleep(_PAUSE_SECONDS)


@_os_errors()
def copy_access(model: Path, path: Path) -> None:
    if not os.access(model, os.W_OK):  # Nothing can be renamed over such a file.
        raise PermissionError(errno.EACCES, f"{model.name} is marked read-only")
    access = win32security.GetFileSecurity(str(model.resolve()), _LIST)
    win32security.SetFileSecurity(str(path), _LIST, access)


def is_exposed(path: Path) -> bool:
    try:
        access = win32security.GetFileSecurity(str(path.resolve()), _LIST)
    except pywintypes.error:  # Another user's key, whose list we may not even see.
        return False
    if (rules := access.GetSecurityDescriptorDacl()) is None:  # as on FAT
        return True
    return any(
        rule[0][0] == win32security.ACCESS_ALLOWED_ACE_TYPE
        and rule[1] & _READING
        and win32security.ConvertSidToStringSid(rule[-1]) in _EVERY_USER
        for rule in map(rules.GetAce, range(rules.GetAceCount()))
    )


def command_to_hide(path: Path) -> str:
    groups = " ".join(f"*{each}" for each in _EVERY_USER)
    return f'icacls "{path}" /inheritance:r /grant:r *{_user()}:F /remove:g {groups}'
