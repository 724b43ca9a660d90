"""What the commands print when they have done their work."""

import json
from collections.abc import Sequence
from pathlib import Path

from ferrule import terminal
from ferrule.config import cautions, keys
from ferrule.config.model import Config, Entry, Peer
from ferrule.config.rules import Rule, conditions, word
from ferrule.config.settings import SETTINGS
from ferrule.config.suites import Suite
from ferrule.errors import BadInput
from ferrule.site import update_keys
from ferrule.site.edit import Change


def created(paths: Sequence[Path]) -> None:
    for path in paths:
        terminal.say(str(path))
    terminal.say(f"Move {paths[-1]} to a safe place: it gets you in if admin.key is lost.")
    terminal.say(f"Also {update_keys.advice(paths[-1].parent)}.")
    folder = terminal.quoted(paths[0].parent)
    terminal.say(f"Keep the .key files secret. Next: ferrule check {folder}")


def refuse(problems: Sequence[str]) -> None:
    """Raises BadInput with the last, if there is any."""
    for problem in problems[:-1]:
        terminal.error(problem)
    if problems:
        raise BadInput(problems[-1])


def gateway(path: Path, checked: Entry) -> None:
    config = checked.config
    router = f", router {config.router}" if config.router else ""
    terminal.say(f"{path}: ok", "green")
    terminal.say(f"{'name':<13}{config.name}")
    terminal.say(f"{'public key':<13}{keys.format_public(checked.public_key)}")
    terminal.say(f"{'address':<13}{config.address.hex(':')}")
    for setting in SETTINGS:
        value = getattr(config, setting.field)
        if setting.key == "ipv4_address":
            value = f"{value or ('dhcp' if config.dhcp else 'none')}{router}"
        if setting.shown and value is not None and value is not False:
            label, pattern = setting.shown
            text = pattern.format(setting.form.spell(value) if setting.form else value)
            terminal.say(f"{label:<13}{text}")
    for admin in config.admins:
        terminal.say(f"{'read-only' if admin.read_only else 'admin':<13}{admin.name}")
    for peer in config.peers:
        terminal.say(f"{'peer':<13}{'  '.join(_peer_words(peer))}")
    for rule in config.rules:
        terminal.say(f"{'rule':<13}{rule.name}  {word(rule.action)}  {_conditions(rule)}")
    cautions_of(path, config)


def cautions_of(path: Path, config: Config, prefix: str = "") -> None:
    for line in cautions.exposures(config):
        terminal.say(prefix + line, "bold red")
    terminal.warn(f"{path}: {note}" for note in cautions.warnings(config))


def _peer_words(peer: Peer) -> list[str]:
    words = [peer.name, peer.address.hex(":"), ", ".join(peer.suites)]
    if peer.preshared_key:
        words.append("with a preshared key")
    if peer.next_public_key:
        words.append("with a next key")
    if peer.stations:
        words.append(f"pinned stations: {len(peer.stations)}")
    return words


def _conditions(rule: Rule) -> str:
    held = [
        f"{key} {' or '.join(value) if isinstance(value, list) else value}"
        for key, value in conditions(rule).items()
    ]
    return (", ".join(held) or "every frame") + ", only while it is opened" * rule.closed


def changed(change: Change) -> None:
    for old, new in change.retired.items():
        terminal.say(f"moved    {old} to {new}")
    for path in change.created:
        terminal.say(f"created  {path}")
    for path in change.edited.values():
        terminal.say(f"edited   {path}")
    for note in change.notes:
        terminal.say(note)
    if change.edited:
        terminal.say(f"To take effect, apply, reload or flash again: {', '.join(change.edited)}")


def suites(listed: Sequence[Suite], *, as_json: bool) -> None:
    if as_json:
        fields = (
            "name",
            "tier",
            "encrypts",
            "security_bits",
            "overhead",
            "description",
            "weakness",
        )
        print(json.dumps([{f: getattr(s, f) for f in fields} for s in listed], indent=2))
        return
    terminal.table(
        ["suite", "tier", "overhead", "security", "algorithms"],
        [
            [s.name, s.tier, f"{s.overhead} B", f"{s.security_bits} bits", s.description]
            for s in listed
        ],
    )
