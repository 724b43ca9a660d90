"""`ferrule enroll`: claims a blank board over its serial port."""

import time
from pathlib import Path

from ferrule import binary, config_file, keys
from ferrule import config_values as values
from ferrule.errors import BadInput
from ferrule.line import Change, Line
from ferrule.manage import apply
from ferrule.manage.channel import Refused, Request
from ferrule.manage.serial_port import SerialPort
from ferrule.toml_table import Table

_NO_CONFIGURATION = bytes(16)
_BOOT_SECONDS = 15


def run(file: Path, device: str, timeout: float) -> Change:
    """The files change only if the board has taken its configuration."""
    name = Table.read(file).required("name", values.name, '"cell1"')
    line = Line(file.parent, suspect=name)
    if name not in line.documents or not line.documents[name].path.samefile(file):
        raise BadInput(f"{file}: a configuration's name must end in .toml")
    _require_management(line, name)
    with SerialPort(device, timeout) as port:
        try:
            public_key = port.ask(Request.NEW_KEY)
        except Refused as error:
            raise Refused(
                f"{error}; to erase it, hold its blue button while it starts, until it prints "
                "`erased`"
            ) from None
        line.renew_preshared_keys(name)  # the box that it replaces has the old ones
        line.set_public_key(name, public_key)
        line.documents[name].replace("key_file", "public_key", keys.format_public(public_key))
        change = line.save(name, then=lambda: _install(port, file))
        _await_boot(port, change)
    change.edited.pop(name, None)
    change.notes.insert(
        0, f"{name} has made its key, and runs {file}, which now has the public key"
    )
    return change


def _require_management(line: Line, name: str) -> None:
    """After this, only the network can change it."""
    document = line.documents[name]
    table = Table.parse(document.path, document.text)
    config = config_file.from_table(table, stand_in_key=keys.generate()).config
    if all(admin.read_only for admin in config.admins):
        fix = f"run `ferrule admin {document.path.parent} admin`"
        raise BadInput(f"{document.path}: lists no administrator to hand the board to; {fix}")
    if not config.ipv4 and not config.dhcp:
        raise table.error("ipv4_address", 'missing, and the board is managed at it; or use "dhcp"')


def _install(port: SerialPort, file: Path) -> None:
    compiled = binary.compile_config(config_file.read(file).config)
    apply.upload(port, compiled, _NO_CONFIGURATION, new_key=True)
    port.ask(Request.APPLY, binary.digest(compiled) + apply.TRIAL_SECONDS.to_bytes(2))


def _await_boot(port: SerialPort, change: Change) -> None:
    deadline = time.monotonic() + _BOOT_SECONDS
    while (text := port.next_line(deadline)) is not None:
        if text.startswith("ready "):
            return
        if text.startswith("error: "):
            change.notes.append(f"the board says {text}")
            return
    change.notes.append(f"the board has not said `ready` in {_BOOT_SECONDS} s; see its console")
