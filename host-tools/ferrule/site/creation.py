"""A new site: a folder with the keys and configurations of gateways that know each other."""

import contextlib
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ferrule import files
from ferrule.config import keys, suites, values
from ferrule.config.management import ADMIN_KEYS, READ_ONLY_KEYS
from ferrule.config.model import Admin, Config
from ferrule.config.toml_reader import VERSION
from ferrule.errors import BadInput
from ferrule.site import update_keys
from ferrule.site.toml_edit import Value, assignment
from ferrule.site.transaction import Transaction, locked

ADMIN = "admin"
RECOVERY = "recovery"

_GATEWAY = """\
# The Ferrule gateway {name}. After a change, run `ferrule check` on this file.
# Settings behind a # are optional. Times and the MTU are shown with their defaults.
version = {version}
name = "{name}"

# `ferrule add` makes a new gateway a peer of each "hub" and "mesh", but of no "spoke".
role = "{role}"
{more}
# Its identity: the private key's file, relative to this one and secret; or, for a gateway that has
# made its own key, the public key.
key_file = "{name}.key"

# In order of preference. Both ends need one in common; `ferrule suites` lists them.
{suites}

# How often traffic keys are replaced.
{rekey_seconds}

# A frame that was held up for more seconds than this is refused.
{max_delay}

# The network's largest payload. Longer frames cross it in fragments.
{mtu}

# For a switch port that admits only one VLAN; or "untagged", for one that admits no tag.
{vlan}

# With an IPv4 address, or "dhcp", it can be managed and monitored through its network port.
{ipv4_address}
{ipv4_router}
{syslog}
{ntp}{snmp_community}

# Who may manage it. `ferrule admin` adds and removes keys.
{admins}

# On Linux, the two interfaces for `ferrule run`.
# plant = "eth1"
# network = "eth0"

# One [[peer]] table follows for each gateway that this one talks to, and then any [[rule]]
# tables. A peer may have its own suites and pinned stations; see docs/configuration.md.
"""

_SHOWN: dict[str, Value] = {
    "rekey_seconds": Config.rekey_seconds,
    "max_delay": Config.max_delay_ms // 1000,
    "mtu": Config.mtu,
    "vlan": 100,
    "ipv4_address": "192.168.0.10/24",
    "ipv4_router": "192.168.0.1",
    "syslog": "192.168.0.5",
    "ntp": "192.168.0.5",
}


@dataclass(frozen=True)
class Draft:
    """A gateway of a new site. The texts are TOML."""

    name: str
    role: str
    peers: Mapping[str, str]  # more lines for each one's table
    given: Mapping[str, Value] = field(default_factory=dict)
    more_settings: str = ""
    rules: str = ""


def create(folder: Path, hub: str, spokes: Sequence[str], *, mesh: bool) -> list[Path]:
    if len(spokes) > values.PEERS_MAX:
        raise BadInput(f"{len(spokes)} spokes, but a gateway has {values.PEERS_MAX} at most")
    names = check_names([hub, *spokes])
    drafts = []
    for name in names:
        peers = names if mesh or name == names[0] else names[:1]
        role = "mesh" if mesh else "hub" if name == names[0] else "spoke"
        drafts.append(Draft(name, role, {peer: "" for peer in peers if peer != name}))
    return write(folder, drafts, "init")


def write(
    folder: Path, drafts: Sequence[Draft], command: str, others: Mapping[str, bytes] = {}
) -> list[Path]:
    """Write all of the files or none, and return their paths. Nothing is ever replaced."""
    private = {draft.name: keys.generate() for draft in drafts}
    tables = {
        name: _peer_text(peer_table(name, keys.public_bytes(key))) for name, key in private.items()
    }
    admin_keys = {ADMIN: keys.generate(), RECOVERY: keys.generate()}
    if RECOVERY in map(str.casefold, private):
        raise BadInput(f"the name {RECOVERY!r} is taken by the spare key; choose another")
    for name in private:
        update_keys.refuse_name(name)
    admins = [Admin(name, keys.public_bytes(key)) for name, key in admin_keys.items()]
    contents = {folder / name: data for name, data in others.items()}
    for draft in drafts:
        text = settings(
            draft.name, draft.role, [suites.DEFAULT], admins, draft.given, more=draft.more_settings
        )
        text += "".join(tables[peer] + lines for peer, lines in draft.peers.items()) + draft.rules
        contents[folder / f"{draft.name}.toml"] = text.encode()
        contents[folder / f"{draft.name}.key"] = keys.to_pem(private[draft.name])
    for name in (update_keys.KEY, update_keys.SPARE):
        contents |= update_keys.new_pair(folder / name)
    contents |= {folder / f"{name}.key": keys.to_pem(key) for name, key in admin_keys.items()}
    _write_all(folder, contents, command)
    return list(contents)


def check_names(words: Sequence[str]) -> list[str]:
    names: dict[str, str] = {}
    for word in words:
        try:
            name = values.name(word)
        except ValueError as error:
            raise BadInput(f"the name {word!r}: {error}") from None
        files.require_usable_name(Path(f"{name}.toml"))
        # The folder may be copied to a file system that ignores case.
        folded = name.casefold()
        if folded == ADMIN:
            raise BadInput(f"the name {word!r} is taken by the administrator's key; choose another")
        if folded in names:
            raise BadInput(f"the name {word!r} repeats {names[folded]!r}; choose another")
        names[folded] = name
    return list(names.values())


def settings(
    name: str,
    role: str,
    offer: list[str],
    admins: Sequence[Admin],
    given: Mapping[str, Value],
    *,
    allow_legacy: bool = False,
    more: str = "",
) -> str:
    """A new file, up to its first table."""
    community = given.get("snmp_community")
    return _GATEWAY.format(
        name=name,
        version=VERSION,
        role=role,
        more=more,
        suites=assignment("suites", offer) + ("\nallow_legacy = true" if allow_legacy else ""),
        admins="\n".join(
            assignment(admin_key_of(a), keys.format_public(a.public_key)) for a in admins
        ),
        snmp_community=f"\n{assignment('snmp_community', community)}" if community else "",
        **{
            key: assignment(key, given[key]) if key in given else f"# {assignment(key, example)}"
            for key, example in _SHOWN.items()
        },
    )


def admin_key_of(admin: Admin) -> tuple[str, str]:
    return READ_ONLY_KEYS if admin.read_only else ADMIN_KEYS, admin.name


def peer_table(name: str, public_key: bytes) -> dict[str, str]:
    return {"name": name, "public_key": keys.format_public(public_key)}


def _peer_text(table: dict[str, str]) -> str:
    return "\n[[peer]]\n" + "".join(f"{assignment(*item)}\n" for item in table.items())


def _write_all(folder: Path, contents: dict[Path, bytes], command: str) -> None:
    with contextlib.ExitStack() as undo:
        files.make_folder(folder, undo)
        with locked(folder):
            transaction = Transaction(folder, command)
            for path, data in contents.items():
                if os.path.lexists(path):
                    raise BadInput(
                        f"{path} exists, and {command} overwrites nothing; choose another folder"
                    )
                transaction.create(path, data, secret=path.suffix == ".key")
            transaction.commit()
        undo.pop_all()
