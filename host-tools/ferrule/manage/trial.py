"""Takes gateways through a change together: each step is done on all before the next on any.

Until the last step a gateway goes back by itself, so this may be cut short anywhere. Running it
again takes over the trials that it left.
"""

import contextlib
import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

from ferrule.config import binary
from ferrule.config.model import Admin
from ferrule.config.toml_table import Table
from ferrule.config.values import ADMINS_MAX
from ferrule.errors import Failure, FerruleError
from ferrule.manage import plan as planning
from ferrule.manage import status, target
from ferrule.manage.channel import Channel, NoAnswer, Refused, Request
from ferrule.manage.links import Links
from ferrule.manage.local import Local
from ferrule.manage.plan import Plan, admitted
from ferrule.manage.target import Access, Failures, at_once
from ferrule.site import history

SECONDS = 30
OUTGOING = "_outgoing"
"""The name of an administrator's key for as long as it bridges its own removal. No file has it."""

_PATIENCE_SECONDS = 15
_SECONDS_MAX = 3600
_PAUSE_SECONDS = 0.05


def upload(channel: Channel, compiled: bytes, base: bytes, *, new_key: bool) -> None:
    channel.ask(Request.BEGIN, base + len(compiled).to_bytes(4) + bytes([new_key]))
    size = channel.request_max - 5
    for offset in range(0, len(compiled), size):
        channel.ask(Request.WRITE, offset.to_bytes(4) + compiled[offset : offset + size])


def carry_out(links: Links, plans: Mapping[Path, Plan], access: Access) -> Failures:
    """`plans` has every gateway that answers, whether or not it changes."""
    bridged = {file: _bridged(plan) for file, plan in plans.items()}
    failures = _Round(links, bridged, access).run()
    left = [f for f in plans if bridged[f] is not plans[f] and f not in failures]

    def without_the_bridge(file: Path) -> Plan:
        plan = plans[file]
        there = replace(access, host=_host_after(plan))
        fresh = planning.make(file, plan.entry, there, admitted(plan.config))
        return replace(fresh, config=plan.config)

    last, errors = at_once(left, without_the_bridge)
    failures |= errors | _Round(links, last, access).run()
    for plan in plans.values():
        if not plan.in_step:
            _note_in_history(plan, failures.get(plan.file))
    return failures


def _note_in_history(plan: Plan, failure: FerruleError | None) -> None:
    key = next((a.name for a in plan.running.admins if a.public_key == plan.admin_key), None)
    changes = ["~ its own key"] * plan.new_identity + [str(change) for change in plan.changes]
    entry = history.line(
        "failed to apply" if failure else "applied",
        changes + [f"! {failure}"] * bool(failure),
        plan.file.stem,
        key,
        binary.digest(plan.compiled).hex(),
    )
    history.note(plan.file.parent, entry)


def _bridged(plan: Plan) -> Plan:
    """A rollback keeps a removed key out and knows no new one. So the key in use stays for a first
    change, and the key that follows it removes it in a second."""
    if not plan.admin_key or plan.admin_key in admitted(plan.config):
        return plan
    others = [admin for admin in plan.config.admins if admin.public_key != plan.admin_key]
    admins = (*others[: ADMINS_MAX - 1], Admin(OUTGOING, plan.admin_key))
    return replace(plan, config=replace(plan.config, admins=admins))


def _host_after(plan: Plan) -> str | None:
    moves = plan.host and (plan.config.ipv4, plan.config.dhcp) != (
        plan.running.ipv4,
        plan.running.dhcp,
    )
    return (target.host_of(Table.read(plan.file)) if moves else None) or plan.host


class _Round:
    def __init__(self, links: Links, plans: Mapping[Path, Plan], access: Access) -> None:
        self._links, self._plans, self._access = links, plans, access
        self._patience = max(_PATIENCE_SECONDS, access.timeout)
        self._seconds = min(max(SECONDS, round(self._patience + 5 * access.timeout)), _SECONDS_MAX)
        self._due = [file for file, plan in plans.items() if not plan.in_step]
        self._failures: Failures = {}

    def run(self) -> Failures:
        self._on_all(self._upload)
        begun = self._going_on()
        self._on_all(self._start)
        self._on_all(self._verify)
        given_up = [file for file in begun if file in self._failures]
        self._failures |= at_once(self._going_on(), self._confirm)[1]
        for file, outcome in at_once(given_up, self._give_up)[0].items():
            if outcome:
                self._failures[file] = Failure(f"{self._failures[file]}; {outcome}")
        return self._failures

    def _going_on(self) -> list[Path]:
        return [file for file in self._due if file not in self._failures]

    def _on_all(self, step: Callable[[Plan], None]) -> None:
        self._failures |= at_once(self._going_on(), lambda file: step(self._plans[file]))[1]
        if self._failures:
            self._fail_partners()

    def _fail_partners(self) -> None:
        """A gateway that fails takes along those with which it shares a change of a link."""
        needs = {file: self._links.partners(self._plans[file]) for file in self._due}
        failed = [file for file in self._due if file in self._failures]
        for file in failed:  # which grows meanwhile
            for other in self._going_on():
                if other in needs[file] or file in needs[other]:
                    names = self._plans[other].name, self._plans[file].name
                    self._failures[other] = Failure("{}: its change needs {} too".format(*names))
                    failed.append(other)

    def _before(self, plan: Plan) -> Channel:
        only = [plan.admin_key] if plan.admin_key else None
        return target.connect(plan.file, replace(self._access, host=plan.host), only)

    def _after(self, plan: Plan) -> Channel:
        """At the new address, and with a key that stays."""
        staying = [
            a.public_key for a in plan.config.admins if not a.read_only and a.name != OUTGOING
        ]
        return target.connect(plan.file, replace(self._access, host=_host_after(plan)), staying)

    def _set_trial(self, channel: Channel, plan: Plan, seconds: int) -> None:
        channel.ask(Request.APPLY, binary.digest(plan.compiled) + seconds.to_bytes(2))

    def _upload(self, plan: Plan) -> None:
        if plan.on_trial and not plan.runs_it:
            raise Failure(
                f"{plan.name} has another change on trial; wait {plan.status['trial']:.0f} s"
            )
        if not plan.on_trial and not _only_reloads(plan):
            with self._before(plan) as channel:
                base = bytes.fromhex(plan.status["configuration"])
                upload(channel, plan.compiled, base, new_key=plan.new_identity)

    def _start(self, plan: Plan) -> None:
        # The change itself may be why there is no answer.
        with self._before(plan) as channel, contextlib.suppress(NoAnswer):
            if isinstance(channel, Local) and _only_reloads(plan):
                channel.reload()
            elif not (plan.on_trial and plan.is_first_release):
                self._set_trial(channel, plan, self._seconds)

    def _verify(self, plan: Plan) -> None:
        names = set(self._links.must_be_secured(plan, self._plans))
        deadline = time.monotonic() + self._patience
        with self._after(plan) as channel:
            while problem := self._problem(channel, plan, names):
                if time.monotonic() > deadline:
                    raise Failure(problem)
                time.sleep(_PAUSE_SECONDS)

    def _problem(self, channel: Channel, plan: Plan, names: set[str]) -> str | None:
        try:
            now = status.read(channel)
        except NoAnswer:
            return f"{plan.name} does not answer under the new configuration"
        if now["configuration"] != binary.digest(plan.compiled).hex():
            raise Failure(f"{plan.name} does not run the new configuration")
        if waiting := status.without_new_keys(now, names):
            reason = waiting[0]["last_error"] or "it does not have its half of the change"
            return f"{plan.name} gets no new keys with {waiting[0]['name']}: {reason}"
        return None

    def _confirm(self, file: Path) -> None:
        plan = self._plans[file]
        with self._after(plan) as channel:
            if isinstance(channel, Local) and plan.config == plan.entry.config:
                if not _only_reloads(plan):
                    channel.reload()  # which ends the trial, and leaves nothing to store
            else:
                channel.ask(Request.CONFIRM, binary.digest(plan.compiled))

    def _give_up(self, file: Path) -> str | None:
        """Says what has become of the gateway, unless it never changed."""
        plan = self._plans[file]
        if _only_reloads(plan):
            return "it keeps its new key"
        kept = "less any key that was removed"
        with contextlib.suppress(NoAnswer, Refused), self._after(plan) as channel:
            if status.read(channel)["trial"] is None:
                return None
            self._set_trial(channel, plan, 1)
            deadline = time.monotonic() + self._patience
            while time.monotonic() < deadline:
                if status.read(channel)["trial"] is None:
                    return f"it has rolled back, {kept}"
                time.sleep(_PAUSE_SECONDS)
        return f"it rolls back by itself within {self._seconds} s, {kept}"


def _only_reloads(plan: Plan) -> bool:
    """A key from a local file cannot be uploaded, and no rollback could bring the old one back."""
    return plan.new_identity and not plan.host
