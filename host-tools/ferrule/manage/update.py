"""`ferrule update`: sends signed firmware to boards, restarts each into it, and confirms it.

A board goes back by itself until the last step, so this may be cut short anywhere. Running it again
goes on from what the board has.
"""

import contextlib
import math
import struct
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from ferrule import terminal
from ferrule.board import flash_map, signed_image
from ferrule.board.signed_image import SignedImage
from ferrule.config.toml_table import Table
from ferrule.errors import BadInput, Failure, FerruleError
from ferrule.manage import status, target
from ferrule.manage.channel import Channel, NoAnswer, Reply, Request
from ferrule.manage.serial_port import SerialPort
from ferrule.manage.target import Access
from ferrule.site import history, transaction

TRIAL_SECONDS = 30

_REQUESTED, _TRYING = 1, 2
_STATE = struct.Struct(">B?I16sI")
_WRITE_HEAD_SIZE = 1 + 16 + 4
_SILENCE_SECONDS = 120  # longer than a trial of a board that cannot be reached, and its way back
# Estimates for the loader's copy, and for the start and the links after it.
_ERASE_SECONDS, _PROGRAM_SECONDS, _START_SECONDS = 1.1, 0.00015, 1


class State(NamedTuple):
    phase: int
    has_owner: bool
    lowest_counter: int
    running: bytes  # the image's ID
    received: int  # of the image that is being sent
    version: str

    def has_settled_on(self, image: SignedImage) -> bool:
        return self.running == image.id and self.phase != _TRYING


def ask_state(channel: Channel) -> State:
    reply = channel.ask(Request.FIRMWARE)
    if len(reply) < _STATE.size:
        raise channel.garbled()
    return State._make([*_STATE.unpack_from(reply), reply[_STATE.size :].decode(errors="replace")])


def run(
    path: Path, source: Path, access: Access, port: str | None, *, send_only: bool, yes: bool
) -> None:
    image = signed_image.read(source)
    if port and (path.is_dir() or access.host):
        raise BadInput("--port is for one board, in place of --host; name its file")
    files = _in_order(target.files_of(path, access))
    with transaction.locked(files[0].parent):
        for done, file in enumerate(files):
            try:
                with (
                    SerialPort(port, access.timeout)
                    if port
                    else target.connect(file, access) as way
                ):
                    if port or _is_board(way, alone=not path.is_dir()):
                        _update(way, file, image, send_only=send_only, yes=yes)
            except FerruleError:
                if left := [each.stem for each in files[done + 1 :]]:
                    terminal.warn([f"stopped at {file.stem}, and left alone: {', '.join(left)}"])
                raise


def _in_order(files: list[Path]) -> list[Path]:
    """A hub comes last, so that a bad image stops one cell before it can stop all."""
    return sorted(files, key=lambda file: len(Table.read(file).tables("peer")))


def _is_board(channel: Channel, *, alone: bool) -> bool:
    now = status.read(channel)
    if now["kind"] == "linux":
        version = now.get("version", status.FIRST_RELEASE)
        text = (
            f"{channel.name} is a Linux gateway, of version {version}; "
            "upgrade it on its machine with `sudo apt install ./ferrule_VERSION_ARCH.deb`"
        )
        if alone:
            raise Failure(text)
        terminal.say(text)
    elif "version" not in now:
        raise Failure(
            f"{channel.name} runs the first release, which has no loader; flash it once by cable, "
            "with `ferrule flash` and its file"
        )
    return bool(now["kind"] != "linux")


def _update(
    channel: Channel, file: Path, image: SignedImage, *, send_only: bool, yes: bool
) -> None:
    name, before = file.stem, ask_state(channel)
    if before.has_settled_on(image):
        terminal.say(f"{name}: runs this image, {image.version}, already")
        return
    if before.running != image.id:  # or else an earlier run has left it on trial
        _require_fit(name, before, image)
        with terminal.progress(len(image.data), "bytes") as progress:
            send(channel, image, lambda done: progress(f"Sending {image.version} to {name}", done))
        if send_only:
            terminal.say(
                f"{name}: has {image.version} ready; run this without --send-only to start it"
            )
            return
        terminal.say(
            f"{name}: {before.version} -> {image.version}. Its traffic will pause for about "
            f"{pause_seconds(image)} s, which aborts PROFINET connections, and again if it goes "
            "back."
        )
        if not yes:
            terminal.require_consent(f"Restart {name} now?")
        activate(channel, image, TRIAL_SECONDS + len(Table.read(file).tables("peer")) // 2)
    elif send_only:
        raise Failure(f"{name} has this image on trial; run this without --send-only to confirm it")
    change = [f"~ firmware: {before.version} -> {image.version}, with the ID {image.id.hex()}"]
    try:
        confirm(channel, image)
    except Failure as error:
        history.note(file.parent, history.line("failed to update", [*change, f"! {error}"], name))
        raise
    history.note(file.parent, history.line("updated", change, name))
    terminal.say(f"{name}: runs {image.version}", "green")


def _require_fit(name: str, state: State, image: SignedImage) -> None:
    """The board checks this too, but only once it has the whole image."""
    if not state.has_owner:
        raise Failure(
            f"{name} was flashed without an update key; flash it again, with `ferrule flash` and "
            "its file"
        )
    if image.security_counter < state.lowest_counter:
        raise Failure(
            f"the image is too old for {name}, which runs {state.version}: its security counter is "
            f"{image.security_counter}, and the board takes none below {state.lowest_counter}"
        )


def pause_seconds(image: SignedImage) -> int:
    sectors = math.ceil(len(image.data) / flash_map.SECTOR_SIZE)
    programming = len(image.data) / flash_map.WORD_SIZE * _PROGRAM_SECONDS
    return math.ceil(sectors * _ERASE_SECONDS + programming + _START_SECONDS)


def send(channel: Channel, image: SignedImage, progress: Callable[[int], None]) -> None:
    """Returns once the board has accepted it, and has kept a copy of what it runs."""
    channel.ask(Request.BEGIN_IMAGE, image.id + len(image.data).to_bytes(4))
    size = (channel.request_max - _WRITE_HEAD_SIZE) // flash_map.WORD_SIZE * flash_map.WORD_SIZE
    for offset in range(ask_state(channel).received, len(image.data), size):
        progress(offset)
        part = image.data[offset : offset + size]
        channel.ask(Request.WRITE_IMAGE, image.id + offset.to_bytes(4) + part)
    progress(len(image.data))
    channel.ask(Request.CHECK_IMAGE, image.id)


def activate(channel: Channel, image: SignedImage, trial_seconds: int) -> None:
    with contextlib.suppress(NoAnswer):  # it may be gone before a lost reply can be repeated
        channel.ask(Request.ACTIVATE, image.id + trial_seconds.to_bytes(4))


def confirm(channel: Channel, image: SignedImage) -> None:
    """Asks until the board has settled, one way or the other. It times the trial itself."""
    why, heard_at = "it did not start, or did not answer", time.monotonic()
    while time.monotonic() < heard_at + _SILENCE_SECONDS:
        with contextlib.suppress(NoAnswer):
            state, heard_at = ask_state(channel), time.monotonic()
            if state.has_settled_on(image):
                return
            if state.phase not in (_REQUESTED, _TRYING):
                raise Failure(
                    f"{channel.name} is back on {state.version}, since with {image.version} {why}"
                )
            if state.phase == _TRYING:
                reply = channel.exchange(bytes([Request.CONFIRM_IMAGE]) + image.id)
                if reply[:1] == bytes([Reply.DONE]):
                    return
                why = reply[1:].decode(errors="replace")
        channel.pause()
    raise Failure(f"{channel.name} has not answered for {_SILENCE_SECONDS} s since its restart")
