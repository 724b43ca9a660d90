"""`ferrule run`: reads the configuration for the daemon, again on SIGHUP, and serves its sockets.

Whatever this process waits for, the daemon forwards on.
"""

import contextlib
import json
import os
import re
import select
import signal
import socket
import threading
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

from ferrule import files, terminal
from ferrule.config import binary, keys, toml_reader
from ferrule.config.model import Entry
from ferrule.daemon import kernel, signals
from ferrule.daemon.process import Daemon, Ended
from ferrule.daemon.state import Start, State
from ferrule.errors import BadInput, Failure, FerruleError
from ferrule.manage import local, status, status_socket
from ferrule.manage.channel import Reply
from ferrule.site import transaction

_CLIENT_SECONDS = 10
_CLIENTS_MAX = 64
_KEY_LOG_START = re.compile(rb"[0-9a-f]{16} [0-3] |\Z")


@dataclass(frozen=True)
class Ports:
    plant: str | None
    network: str | None

    def or_those_of(self, gateway: Entry) -> "Ports":
        config = gateway.config
        return Ports(self.plant or config.plant, self.network or config.network)


def run(file: Path, flags: Ports, key_log: Path | None, poll_core: int | None = None) -> int:
    """Returns the exit status, once the daemon has ended."""
    cores = range(os.cpu_count() or 1)
    if poll_core is not None and poll_core not in cores:
        raise BadInput(f"--poll {poll_core}: this machine has the cores 0 to {cores[-1]}")
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    kernel.hide_memory()
    with contextlib.ExitStack() as stack:
        caught = stack.enter_context(signals.listen())
        gateway = toml_reader.read(file)
        _require_ports_of(file, gateway, flags)
        ports = flags.or_those_of(gateway)
        if not ports.plant or not ports.network:
            role = "network" if ports.plant else "plant"
            raise BadInput(f'name the {role} port: --{role} IF, or {role} = "IF" in {file}')
        server = stack.enter_context(status_socket.listen(file))
        state = State(file)
        state.claim(gateway)
        start = state.choose(gateway)
        requests = stack.enter_context(status_socket.listen_for_requests(server))
        key_stream = stack.enter_context(_open_key_log(key_log)) if key_log else None
        journal = None
        try:
            journal = stack.enter_context(state.open_journal())
        except FerruleError as error:  # a line must not stay stopped for that
            terminal.warn([f"a restart will lose the events: {error}"])
        daemon = stack.enter_context(
            Daemon(
                ports.plant, ports.network, key_log=key_stream, journal=journal, poll_core=poll_core
            )
        )
        for number in signals.STOP:
            signal.signal(number, lambda *_: daemon.ask_to_stop())
        # Root needs that one to read, on a reload, key files that belong to a user.
        kernel.keep_only(kernel.CAP_DAC_READ_SEARCH)
        with contextlib.suppress(Ended):
            supervisor = _Supervisor(file, flags, ports, key_log, daemon, state)
            supervisor.run(start)
            _announce(daemon, gateway, key_log)
            supervisor.serve(server, requests, caught)
        result = daemon.wait()
    if -result in signals.STOP:
        return 0  # it was stopped before it had begun
    if result < 0:
        raise Failure(f"the daemon died: {signal.strsignal(-result)}")
    return result


def _require_ports_of(file: Path, gateway: Entry, flags: Ports) -> None:
    """So that a mistake in the file is reported with its line. The daemon checks the rest."""
    config = replace(
        gateway.config,
        plant=None if flags.plant else gateway.config.plant,
        network=None if flags.network else gateway.config.network,
    )
    toml_reader.require_interfaces(file, config)


def _open_key_log(path: Path) -> IO[bytes]:
    try:
        if path.is_file():
            with path.open("rb") as stream:
                if not _KEY_LOG_START.match(stream.read(32)):
                    raise BadInput(f"{path}: holds something other than a key log; name a new file")
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
        if path.is_file():
            os.fchmod(descriptor, 0o600)
        os.set_blocking(descriptor, False)  # a pipe that is not read must not stop key agreement
    except OSError as error:
        raise files.problem(path, "write keys to it", error) from None
    return open(descriptor, "ab", buffering=0)


def _announce(daemon: Daemon, gateway: Entry, key_log: Path | None) -> None:
    if key_log:
        daemon.log(f"warning: {status.key_log_warning(os.fspath(key_log))}")
    daemon.log(f"ready {gateway.config.name} {gateway.config.address.hex(':')}")
    if address := os.environ.get("NOTIFY_SOCKET"):  # sd_notify(3)
        with contextlib.suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as s:
            s.sendto(b"READY=1", "\0" + address[1:] if address[0] == "@" else address)


def _answer(client: socket.socket, data: bytes) -> None:
    with client, contextlib.suppress(OSError):
        client.settimeout(_CLIENT_SECONDS)
        client.sendall(data)


class _Supervisor:
    def __init__(
        self,
        file: Path,
        flags: Ports,
        ports: Ports,
        key_log: Path | None,
        daemon: Daemon,
        state: State,
    ) -> None:
        self._file, self._flags, self._ports = file, flags, ports
        self._key_log = os.path.abspath(key_log) if key_log else None
        self._daemon, self._state = daemon, state
        self._reloads = 0
        self._reload_error: str | None = None
        self._clients: list[socket.socket] = []
        daemon.keep_slots(state.keep)

    def run(self, start: Start) -> None:
        self._state.starting(start)
        self._daemon.run_slot(start.record.slot)
        try:
            self._state.started()
        except FerruleError as error:
            self._daemon.log(f"warning: {error}")
        if start.differs_from_file:
            self._daemon.log(f"runs what was applied over the network, from {self._state.path}")
        self._reload_error = start.conflict
        if start.conflict:  # a line must not stay stopped for that
            self._daemon.log(f"error: {status.reload_warning(start.conflict)}")

    def serve(self, server: socket.socket, requests: socket.socket, caught: socket.socket) -> None:
        while True:
            watched: list[Daemon | socket.socket] = [self._daemon, caught, server, requests]
            ready, _, _ = select.select(watched + self._clients, [], [])
            if self._daemon in ready:
                return
            if caught in ready and signal.SIGHUP in caught.recv(4096):
                self._reload(file_wins=False)
            if server in ready:
                self._accept(server)
            for client in [each for each in self._clients if each in ready]:
                self._serve_request(client)
            if requests in ready:
                self._clients.append(requests.accept()[0])
                self._clients[-1].setblocking(False)
                if len(self._clients) > _CLIENTS_MAX:
                    self._clients.pop(0).close()

    def _choose(self, *, file_wins: bool) -> Start:
        transaction.settle(self._file.parent)
        gateway = toml_reader.read(self._file)
        if self._flags.or_those_of(gateway) != self._ports:
            raise BadInput(f"{self._file}: the ports have changed, which takes a restart")
        start = self._state.choose(gateway, file_wins=file_wins)
        if start.conflict:
            raise BadInput(start.conflict)
        return start

    def _reload(self, *, file_wins: bool) -> None:
        try:
            self.run(self._choose(file_wins=file_wins))
        except Ended:
            raise
        except FerruleError as error:
            self._reload_error = str(error)
            self._daemon.log(f"error: {status.reload_warning(self._reload_error)}")
        else:
            self._reloads += 1
            self._daemon.log(f"reloaded {self._file}")

    def _serve_request(self, client: socket.socket) -> None:
        with contextlib.suppress(OSError):
            if request := client.recv(self._daemon.request_max):
                client.send(self._reply_to(request))
                return
        self._clients.remove(client)
        client.close()

    def _reply_to(self, request: bytes) -> bytes:
        if request == local.KEY_AFTER_RELOAD:
            try:
                key, _ = binary.unpack_slot(self._choose(file_wins=True).record.slot)
            except FerruleError as error:
                return bytes([Reply.REFUSED]) + str(error).encode(errors="replace")
            return bytes([Reply.DONE]) + keys.id_of(keys.public_bytes(key)).encode()
        if request != local.RELOAD:
            return self._daemon.exchange(request)
        self._reload(file_wins=True)
        if self._reload_error:
            return bytes([Reply.REFUSED]) + self._reload_error.encode(errors="replace")
        return bytes([Reply.DONE])

    def _accept(self, server: socket.socket) -> None:
        client, _ = server.accept()
        if threading.active_count() > _CLIENTS_MAX:
            client.close()
            return
        report = status.complete(
            self._daemon.status(),
            self._file.parent,
            pid=os.getpid(),
            plant=self._ports.plant,
            network=self._ports.network,
            key_log=self._key_log,
            reloads=self._reloads,
            reload_error=self._reload_error,
            state_file=os.fspath(self._state.path) if self._state.in_use else None,
        )
        data = json.dumps(report).encode()
        threading.Thread(target=_answer, args=(client, data), daemon=True).start()
