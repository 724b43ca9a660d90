"""Asks one gateway or a site for their status, once or again and again."""

import contextlib
import json
import os
import re
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Self

from ferrule import terminal
from ferrule.config import binary, keys, toml_reader
from ferrule.config.toml_table import Table
from ferrule.errors import BadInput
from ferrule.manage import status, status_socket, status_view, target
from ferrule.manage.status import Status
from ferrule.manage.target import Access
from ferrule.manage.udp import Udp

_WATCH_SECONDS = 1


class Survey:
    """Sessions stay open from one round to the next."""

    def __init__(self, path: Path, access: Access, patience: float = 0) -> None:
        """`patience` is how many seconds it may take to notice that a file has been edited."""
        self.files, self.access, self._patience = target.files_of(path, access), access, patience
        self._matched: dict[Path, tuple[object, float]] = {}
        self._channels: dict[Path, Udp] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for channel in list(self._channels.values()):
            channel.close()

    def of_all(self) -> dict[str, Status]:
        """By the name of the file."""
        found, failures = target.at_once(self.files, self.of)
        found |= {file: {"error": str(error)} for file, error in failures.items()}
        return explained({file.stem: found[file] for file in self.files})

    def of(self, file: Path) -> Status:
        found = self._local(file) or self._remote(file)
        if "configuration" in found:
            found["matches_file"] = self._matches(file, found)
            _drop_false_strays(file, found)
        return found

    def _local(self, file: Path) -> Status | None:
        found = None if self.access.host else status_socket.ask_if_running(file)
        if found and "console" in found and os.environ.get(status_socket.IN_LAB):
            return None if target.host_of(Table.read(file)) else found
        return found

    def _remote(self, file: Path) -> Status:
        with self.session(file) as channel:
            return status.complete(status.read(channel), file.parent)

    @contextlib.contextmanager
    def session(self, file: Path) -> Iterator[Udp]:
        """After a failure the file is read again, since a key or an address may have changed."""
        channel = self._channels.pop(file, None) or target.over_network(file, self.access)
        with contextlib.ExitStack() as undo:
            yield undo.enter_context(channel)
            undo.pop_all()
        self._channels[file] = channel

    def _matches(self, file: Path, found: Status) -> bool | None:
        """Reading a hub's file takes longer than asking it, so a match holds for a while."""
        running = found.get("key_id"), found["configuration"]
        before, until = self._matched.get(file, (None, 0.0))
        if before == running and time.monotonic() < until:
            return True
        if matches := _matches(file, found):
            self._matched[file] = running, time.monotonic() + self._patience
        return matches


def _matches(file: Path, found: Status) -> bool | None:
    try:
        entry = toml_reader.read(file)
    except BadInput:
        return None
    has_key = found.get("key_id") in (None, *map(keys.id_of, entry.public_keys))
    digest = binary.digest(binary.compile_config(entry.config)).hex()
    return has_key and digest == found["configuration"]


def _drop_false_strays(file: Path, found: Status) -> None:
    """In a mesh, a gateway floods frames for a silent station to all its peers."""
    for finding in [each for each in found.get("findings", ()) if each["event"] == "NOT_PEERS"]:
        if not re.fullmatch(r"[\w.-]+", finding["subject"]):
            continue
        with contextlib.suppress(BadInput):
            peers = Table.read(file.with_stem(finding["subject"])).tables("peer")
            if finding["other"] in (peer.values.get("name") for peer in peers):
                index = found["findings"].index(finding)
                del found["findings"][index], found["problems"][index]


def explained(statuses: dict[str, Status]) -> dict[str, Status]:
    """A gateway whose cables are swapped cannot be asked, but its peers know why."""
    swapped = {
        peer["name"]: name
        for name, each in statuses.items()
        for peer in each.get("peers", ())
        if (peer["last_error"] or "").endswith("plant and network cables are swapped")
    }
    return {
        name: {"error": f"its plant and network cables are swapped, as {swapped[name]} has noticed"}
        if "error" in each and name in swapped
        else each
        for name, each in statuses.items()
    }


def show(path: Path, access: Access, *, as_json: bool, watch: bool) -> bool:
    """Whether every gateway answered. A watch goes on until it is interrupted."""
    with Survey(path, access) as survey:
        while True:
            if path.is_dir():
                gateways = survey.of_all()
                found: Status = {"format": status.FORMAT, "gateways": gateways}
            else:
                gateways = survey.of_all() if watch else {path.stem: survey.of(path)}
                found = gateways[path.stem]
            if as_json:
                print(json.dumps(found, indent=None if watch else 2))
            else:
                if watch:
                    terminal.new_page(time.strftime("%H:%M:%S"))
                if path.is_dir() or "error" in found:
                    status_view.show_folder(gateways)
                else:
                    status_view.show(found)
            if not watch:
                return not any("error" in each for each in gateways.values())
            sys.stdout.flush()
            time.sleep(_WATCH_SECONDS)
