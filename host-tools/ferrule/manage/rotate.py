"""`ferrule rotate`: a new identity for a gateway, or a new key for an administrator.

Every step leaves files and gateways able to reach each other, so a run that was cut short is
finished by running it again.
"""

import contextlib
import os
from collections.abc import Callable, Iterable
from pathlib import Path

from ferrule import admins, config_file, folder, keys, terminal
from ferrule import config_values as values
from ferrule.errors import BadInput, Failure
from ferrule.line import Change, Line
from ferrule.manage import actions, apply, difference, status, target
from ferrule.manage.channel import Request
from ferrule.manage.target import Access
from ferrule.manage.udp import Udp
from ferrule.transaction import Transaction

Ours = Callable[[difference.Change], bool]


def run(directory: Path, name: str, access: Access) -> None:
    line = Line(directory)
    names = {admin.name for d in line.documents.values() for admin in admins.listed_in(d)}
    if name in line.documents:
        _rotate_gateway(line, directory, name, access)
    elif name in names:
        _rotate_admin(line, directory, name, access)
    else:
        fix = values.nearest(name, [*line.documents, *sorted(names)])
        raise BadInput(f"{directory} has no gateway or administrator {name}; {fix}")


def _plans(files: Iterable[Path], access: Access, ours: Ours) -> list[apply.Plan]:
    """A rotation shows no difference first, so it must bring no other change along."""
    plans = [apply.plan(file, access) for file in files]
    for plan in plans:
        if plan.barred or not all(map(ours, plan.changes)):
            raise Failure(f"{plan.name} does not run its file; first `ferrule apply {plan.file}`")
    return plans


def _bring_in_step(files: Iterable[Path], access: Access, ours: Ours, done: str) -> None:
    for plan in _plans(files, access, ours):
        if not plan.in_step:
            apply.carry_out(plan, access)
        terminal.say(f"{plan.name}: {done}")


def _pending_key(key_file: Path) -> keys.PrivateKey:
    path = target.next_key_file(key_file)
    if not os.path.lexists(path):
        keys.save(keys.generate(), path)
    return keys.load(path)


def _promote_pending_key(key_file: Path, label: str) -> None:
    with contextlib.ExitStack() as undo:
        transaction = Transaction(key_file.parent, label, undo)
        transaction.retire(key_file)
        transaction.rename(target.next_key_file(key_file), key_file)
        undo.pop_all()
    _report(Change(retired=transaction.retired))


def _report(change: Change) -> None:
    for old, new in change.retired.items():
        terminal.say(f"moved {old} to {new}")


def _rotate_admin(line: Line, directory: Path, name: str, access: Access) -> None:
    def ours(change: difference.Change) -> bool:
        return change.key == name and change.table.endswith("_keys")

    listings = [
        (d, a) for d in line.documents.values() for a in admins.listed_in(d) if a.name == name
    ]
    files = [document.path for document, _ in listings]
    key_file = admins.key_file(directory, name)
    if access.key and os.path.lexists(access.key):
        acting = keys.public_bytes(keys.load(access.key))
        pending = os.path.lexists(target.next_key_file(access.key))
        key_file = access.key if pending or acting == listings[0][1].public_key else key_file
    _plans(files, access, ours)
    public_key = keys.format_public(keys.public_bytes(_pending_key(key_file)))
    for document, admin in listings:
        document.set(None, folder.admin_key_of(admin), public_key)
    line.save(name)
    _bring_in_step(files, access, ours, f"takes only the new key of {name}")
    _promote_pending_key(key_file, name)
    terminal.say(f"{key_file} is the new key.", "green")


def _rotate_gateway(line: Line, directory: Path, name: str, access: Access) -> None:
    def ours(change: difference.Change) -> bool:
        return change.key == "next_public_key"

    file = line.documents[name].path
    peers = [document.path for _, document, _ in line.entries_of(name)]
    _plans([file, *peers], access, ours)
    entry = config_file.read(file)
    with target.connect(file, access) as channel:
        secured = [p["name"] for p in status.read(channel)["peers"] if p["state"] == "secured"]
        key_file = None
        if isinstance(channel, Udp):
            switched = channel.gateway_key == entry.next_public_key
            new_key = entry.next_public_key if switched else channel.ask(Request.NEW_KEY)
        elif entry.key is None:
            raise BadInput(f"{file}: has no key_file here; rotate it from another machine")
        else:  # `ferrule run` on this machine, which takes its key from the file
            key_file = directory / line.documents[name].values["key_file"].strip()
            switched = entry.public_key == entry.next_public_key
            new_key = entry.public_key if switched else keys.public_bytes(_pending_key(key_file))
    assert new_key

    if not switched:
        _announce(line, name, entry.config.address, new_key)
        _bring_in_step(peers, access, ours, f"takes both keys of {name}")
        if key_file:
            _promote_pending_key(key_file, name)
    if key_file or not switched:
        apply.carry_out(apply.plan(file, access), access, new_key=True)
    with target.connect(file, access) as channel:
        actions.await_new_keys(channel, secured)
        if isinstance(channel, Udp) and channel.gateway_key != new_key:
            raise Failure(f"{name} has kept its old key; run this again")
    terminal.say(f"{name}: uses its new key")

    line = Line(directory)
    line.set_public_key(name, new_key)
    if not key_file:
        line.documents[name].replace("key_file", "public_key", keys.format_public(new_key))
    _report(line.save(name))
    try:
        _bring_in_step(peers, access, lambda _: True, f"takes only the new key of {name}")
    except Failure as error:
        raise Failure(f"{error}. Finish with `ferrule apply {directory}`") from None


def _announce(line: Line, name: str, address: bytes, new_key: bytes) -> None:
    for _, document, place in line.entries_of(name):
        document.set(place, "next_public_key", keys.format_public(new_key))
    line.documents[name].set(None, "next_public_key", keys.format_public(new_key))
    line.documents[name].set(None, "address", address.hex(":"))
    line.save(name)
