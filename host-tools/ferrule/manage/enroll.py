"""`ferrule enroll`: claims a blank board over its serial port."""

import time
from pathlib import Path

from ferrule.config import binary, keys, toml_reader, values
from ferrule.config.toml_table import Table
from ferrule.errors import BadInput, Failure, FerruleError
from ferrule.manage import trial, update
from ferrule.manage.channel import NoAnswer, Refused, Request
from ferrule.manage.serial_port import SerialPort
from ferrule.site import update_keys
from ferrule.site.edit import Change, Site, editing

_NO_CONFIGURATION = bytes(16)
_BOOT_SECONDS = 15
_OWNER, _SPARE = 1, 2


def run(file: Path, device: str, timeout: float) -> Change:
    name = Table.read(file).required("name", values.name, '"cell1"')
    with editing(file.parent, suspect=name) as site:
        return _enroll(site, name, file, device, timeout)


def _enroll(site: Site, name: str, file: Path, device: str, timeout: float) -> Change:
    if name not in site.documents or not site.documents[name].path.samefile(file):
        raise BadInput(f"{file}: a configuration's name must end in .toml")
    _require_management(site, name)
    with SerialPort(device, timeout) as port:
        try:
            public_key = port.ask(Request.NEW_KEY)
        except Refused as error:
            raise Refused(
                f"{error}; to erase it, hold its blue button while it starts, until it prints "
                "`erased`"
            ) from None
        _tell_owner(port, site)
        site.renew_preshared_keys(name)  # the box that it replaces has the old ones
        site.set_public_key(name, public_key)
        site.documents[name].replace("key_file", "public_key", keys.format_public(public_key))
        change = _install(port, site, name)
        _await_boot(port, change)
    change.edited.pop(name, None)
    change.notes.insert(
        0, f"{name} has made its key, and runs {file}, which now has the public key"
    )
    return change


def _tell_owner(port: SerialPort, site: Site) -> None:
    """The spare goes first, since the board takes no key after the owner's."""
    try:
        has_owner = update.ask_state(port).has_owner
        owner = update_keys.owner(site.directory)
        if owner.spare and not has_owner:
            port.ask(Request.OWNER, bytes([_SPARE]) + owner.spare)
        port.ask(Request.OWNER, bytes([_OWNER]) + owner.key)
    except Refused:
        site.change.notes.append(
            "it has no loader, or another update key than this site's: it takes this site's "
            "updates after `ferrule flash` with its file"
        )


def _require_management(site: Site, name: str) -> None:
    """After this, only the network can change it."""
    document = site.documents[name]
    table = Table.parse(document.path, document.text)
    config = toml_reader.from_table(table, stand_in_key=keys.generate()).config
    if all(admin.read_only for admin in config.admins):
        fix = f"run `ferrule admin {document.path.parent} admin`"
        raise BadInput(f"{document.path}: lists no administrator to hand the board to; {fix}")
    if not config.ipv4 and not config.dhcp:
        raise table.error("ipv4_address", 'missing, and the board is managed at it; or use "dhcp"')


def _install(port: SerialPort, site: Site, name: str) -> Change:
    """The site must know the key of a board that may have taken it, so it changes unless the
    board refuses. If the board stays blank all the same, it can be enrolled again."""
    compiled = binary.compile_config(site.checked(site.documents[name]).config)
    trial.upload(port, compiled, _NO_CONFIGURATION, new_key=True)
    errors: list[FerruleError] = []

    def is_not_refused() -> bool:
        try:
            port.ask(Request.APPLY, binary.digest(compiled) + trial.SECONDS.to_bytes(2))
        except NoAnswer as error:
            errors.append(
                Failure(f"{error}. The files have its key; if it is blank, enroll it again")
            )
        except Refused as error:
            errors.append(error)
            return False
        return True

    change = site.save(name, is_not_refused)
    if errors:
        raise errors[0]
    return change


def _await_boot(port: SerialPort, change: Change) -> None:
    deadline = time.monotonic() + _BOOT_SECONDS
    while (text := port.next_line(deadline)) is not None:
        if text.startswith("ready "):
            return
        if text.startswith("error: "):
            change.notes.append(f"the board says {text}")
            return
    change.notes.append(f"the board has not said `ready` in {_BOOT_SECONDS} s; see its console")
