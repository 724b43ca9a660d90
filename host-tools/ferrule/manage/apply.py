"""`ferrule apply`: makes a running gateway take its file."""

import contextlib
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from ferrule import binary, config_file, display, keys, terminal
from ferrule.config import Entry
from ferrule.errors import BadInput, Failure, FerruleError
from ferrule.manage import difference, status, target
from ferrule.manage.channel import Channel, NoAnswer, Request
from ferrule.manage.local import Local
from ferrule.manage.target import Access
from ferrule.manage.udp import Udp
from ferrule.toml_table import Table

TRIAL_SECONDS = 30


@dataclass(frozen=True)
class Plan:
    file: Path
    entry: Entry
    compiled: bytes
    running: bytes  # the digest of the gateway's
    changes: list[difference.Change]
    barred: bool  # it has rolled a change back, but for the keys that this removed

    @property
    def name(self) -> str:
        return self.entry.config.name

    @property
    def in_step(self) -> bool:
        return self.running == binary.digest(self.compiled) and not self.barred


def plan(file: Path, access: Access) -> Plan:
    entry = config_file.read(file)
    compiled = binary.compile_config(entry.config)
    with target.connect(file, access) as channel:
        now = status.read(channel)
        if now["trial"] is not None:
            raise Failure(f"{channel.name} has another change on trial; wait {now['trial']:.0f} s")
        changes = difference.between(channel.read_all(Request.READ), compiled)
    result = Plan(
        file, entry, compiled, bytes.fromhex(now["configuration"]), changes, now["barred"]
    )
    if isinstance(channel, Udp) and not result.in_step:
        _require_a_way_back(result, access)
    return result


def _admitted(entry: Entry) -> list[bytes]:
    return [admin.public_key for admin in entry.config.admins if not admin.read_only]


def _require_a_way_back(plan: Plan, access: Access) -> None:
    """The gateway would only roll such a change back."""
    config = plan.entry.config
    if not config.ipv4 and not config.dhcp:
        raise BadInput(f"{plan.file}: has no ipv4_address, so the change could not be confirmed")
    held = map(keys.public_bytes, target.admin_keys(Table.read(plan.file), access))
    if not set(held) & set(_admitted(plan.entry)):
        raise BadInput(
            f"{plan.file}: does not list this key in admin_keys, so the change could not be "
            "confirmed; apply it with --key and one that stays"
        )


def upload(channel: Channel, compiled: bytes, base: bytes, *, new_key: bool) -> None:
    channel.ask(Request.BEGIN, base + len(compiled).to_bytes(4) + bytes([new_key]))
    size = channel.request_max - 5
    for offset in range(0, len(compiled), size):
        channel.ask(Request.WRITE, offset.to_bytes(4) + compiled[offset : offset + size])


def carry_out(plan: Plan, access: Access, *, new_key: bool = False) -> None:
    digest = binary.digest(plan.compiled)
    with target.connect(plan.file, access) as channel:
        if isinstance(channel, Local):
            channel.reload()  # no file can lock a local user out, so there is no trial
            return
        assert isinstance(channel, Udp)
        upload(channel, plan.compiled, plan.running, new_key=new_key)
        with contextlib.suppress(NoAnswer):  # the change itself may be why
            channel.ask(Request.APPLY, digest + TRIAL_SECONDS.to_bytes(2))
    moved = any(change.key == "ipv4_address" and not change.table for change in plan.changes)
    host = (target.host_of(Table.read(plan.file)) if moved else None) or channel.host
    _confirm(plan, replace(access, host=host), digest)


def _confirm(plan: Plan, access: Access, digest: bytes) -> None:
    deadline = time.monotonic() + TRIAL_SECONDS
    while time.monotonic() < deadline:
        with (
            contextlib.suppress(NoAnswer),
            target.over_network(plan.file, access, _admitted(plan.entry)) as channel,
        ):
            channel.ask(Request.CONFIRM, digest)
            return
    raise Failure(
        f"{plan.name} does not answer at {access.host} under the new configuration, so it goes "
        "back to the old one by itself, less any peer that was removed"
    )


def _show(plan: Plan) -> None:
    if plan.in_step:
        terminal.say(f"{plan.name}: runs {plan.file} already")
        return
    terminal.say(f"{plan.name}:", "bold")
    for change in plan.changes:
        terminal.say(f"  {change}", {"+": "green", "-": "red"}.get(change.sign, ""))
    if plan.barred:
        terminal.say("  ~ peers that a change which was rolled back had removed are let in again")
    elif not plan.changes:
        terminal.say("  ~ the order of peers or keys")
    display.cautions(plan.file, plan.entry.config)


def run(path: Path, access: Access, *, yes: bool) -> None:
    """In a folder, a gateway that cannot be reached does not keep a removed peer in the others."""
    files = target.files_of(path, access)
    for file in files:
        config_file.read(file)
    failed: list[str] = []
    plans = []
    for file in files:
        with _noting(failed, file, alone=not path.is_dir()):
            plans.append(plan(file, access))
            _show(plans[-1])
    due = [each for each in plans if not each.in_step]
    if due and not yes:
        terminal.require_consent(f"Apply this to {', '.join(each.name for each in due)}?")
    for each in due:
        with _noting(failed, each.file, alone=not path.is_dir()):
            carry_out(each, access)
            terminal.say(f"{each.name}: applied", "green")
    if failed:
        raise Failure(f"not applied: {', '.join(failed)}")


@contextlib.contextmanager
def _noting(failed: list[str], file: Path, *, alone: bool) -> Iterator[None]:
    try:
        yield
    except FerruleError as error:
        if alone:
            raise
        terminal.error(str(error))
        failed.append(file.stem)
