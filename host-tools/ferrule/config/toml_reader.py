"""The one reader of configuration files, which docs/configuration.md describes."""

import socket
from collections.abc import Collection, Mapping
from functools import partial
from pathlib import Path

from ferrule.config import keys, management, rule_reader, suites, values
from ferrule.config.model import Config, Entry, Gateway, Peer
from ferrule.config.settings import SETTINGS
from ferrule.config.toml_table import Table
from ferrule.errors import BadInput

VERSION = 1
_RING_MAX_DELAY_MS = 100

Unsaved = Mapping[Path, bytes]
"""Key files that are about to be written."""

_TOP_KEYS = (
    "version",
    "name",
    "role",
    "key_file",
    "public_key",
    "next_public_key",
    "suites",
    "address",
    *(setting.key for setting in SETTINGS),
    management.ADMIN_KEYS,
    management.READ_ONLY_KEYS,
    "peer",
    "rule",
)
_PEER_KEYS = (
    "name",
    "public_key",
    "next_public_key",
    "address",
    "suites",
    "preshared_key_file",
    "stations",
    "monitor",
)


def load(path: Path) -> Gateway:
    """For running it here, or making an image of it, which take its private key."""
    entry = read(path)
    if entry.key is None:
        raise BadInput(
            f"{path}: {entry.config.name} has made its own key, which nothing can read out; "
            "change it with `ferrule apply`, or give it a key file with `ferrule replace`"
        )
    return Gateway(entry.key, entry.config)


def read(path: Path) -> Entry:
    """Read and check a configuration and the key files that it names."""
    return from_table(Table.read(path))


def from_table(
    top: Table, stand_in_key: keys.PrivateKey | None = None, unsaved: Unsaved | None = None
) -> Entry:
    """With a stand-in, the key file is not read."""
    path, unsaved = top.path, unsaved or {}
    if not top.values:
        raise BadInput(f"{path}: holds no settings; `ferrule init` writes a configuration")
    # First, because a newer file's other keys are not mistakes.
    top.optional("version", _version)
    top.refuse_unknown(_TOP_KEYS)
    top.required("version", _version, str(VERSION))

    name = top.required("name", values.name, '"plc"')
    top.optional("role", values.role)  # only `ferrule add` uses it
    key, public_key = _read_identity(top, name, stand_in_key, unsaved)
    address = top.optional("address", values.address) or keys.address_of(public_key)
    given = {
        setting.field: top.required(setting.key, setting.form.parse, "")
        for setting in SETTINGS
        if setting.form and setting.key in top.values
    }
    if given.get("ring"):
        given.setdefault("max_delay_ms", _RING_MAX_DELAY_MS)
    allow_legacy = given.get("allow_legacy", False)
    default_suites = _read_suites(top, allow_legacy) or (suites.DEFAULT,)
    dhcp = values.is_dhcp(top.values.get("ipv4_address"))
    ipv4 = None if dhcp else top.optional("ipv4_address", values.ipv4_interface)
    peers = _read_peers(top, Peer(name, public_key, address, default_suites), allow_legacy, unsaved)
    peer_names = [peer.name for peer in peers]
    config = Config(
        name=name,
        address=address,
        peers=peers,
        ipv4=ipv4,
        dhcp=dhcp,
        router=top.optional("ipv4_router", values.router(ipv4)),
        lldp_peer=top.optional("lldp_peer", values.peer_name(peer_names)),
        rules=rule_reader.read(_tables(top, "rule", rule_reader.KEYS), peer_names),
        admins=management.read_admins(top),
        **given,
    )
    _refuse_contradiction(top, config)
    _refuse_unlike_a_cable(top, config)
    return Entry(config, public_key, key, top.optional("next_public_key", values.public_key))


def _refuse_contradiction(top: Table, config: Config) -> None:
    if config.plant and config.plant == config.network:
        raise top.error("network", "is the plant interface too; a gateway needs two")
    for key in ("syslog", "ntp", "snmp_community"):
        if key in top.values and not (config.ipv4 or config.dhcp):
            raise top.error(key, "needs ipv4_address; add that or remove this")
    network = config.ipv4.network if config.ipv4 else None
    for key, server in ("syslog", config.syslog[0] if config.syslog else None), ("ntp", config.ntp):
        if server and network and not config.router and server not in network:
            raise top.error(key, f"is outside {network}; add ipv4_router")


def _refuse_unlike_a_cable(top: Table, config: Config) -> None:
    if len(config.peers) > 1 and (config.ring or config.follow_peer):
        key = "ring" if config.ring else "follow_link"
        raise top.error(key, f"works with one peer, and there are {len(config.peers)}")
    if not config.ring:
        return
    if config.monitor:
        raise top.error("monitor", "cannot be used on a ring; remove it")
    if any(peer.stations for peer in config.peers):
        raise top.error("ring", "stations change sides on a ring; remove the peer's stations")
    if config.max_delay_ms != _RING_MAX_DELAY_MS:
        raise top.error("max_delay", "is always 0.1 on a ring; remove it")


def _read_identity(
    top: Table, name: str, stand_in_key: keys.PrivateKey | None, unsaved: Unsaved
) -> tuple[keys.PrivateKey | None, bytes]:
    if "public_key" in top.values and "key_file" in top.values:
        raise top.error("public_key", "is for a gateway that has no key_file; remove one of them")
    if public_key := top.optional("public_key", values.public_key):
        return None, public_key
    key_file = top.required("key_file", partial(_beside, top.path), f'"{name}.key"')
    key = stand_in_key or top.required(
        "key_file", lambda _: keys.load(key_file, unsaved.get(key_file)), ""
    )
    return key, keys.public_bytes(key)


def require_interfaces(path: Path, config: Config) -> None:
    """Not part of load(), because a file is often edited on another machine than its gateway."""
    present = [name for _, name in socket.if_nameindex()]
    for key, name in (("plant", config.plant), ("network", config.network)):
        if name and name not in present:
            fix = values.nearest(name, present)
            raise Table.read(path).error(key, f"this machine has no interface {name}; {fix}")


def _version(value: object) -> int:
    if type(value) is not int or value < 1:
        raise ValueError(f"must be {VERSION}, without quotes")
    if value > VERSION:
        raise ValueError(f"{value} is newer than this program reads ({VERSION}); upgrade Ferrule")
    return value


def _beside(path: Path, value: object) -> Path:
    return path.parent / values.text(value)


def _tables(top: Table, kind: str, known: Collection[str]) -> list[Table]:
    tables = top.tables(kind)
    for table in tables:
        for key in table.values:
            # A line that is added at the end of the file lands in the last table.
            if key in _TOP_KEYS and key not in (*known, "peer", "rule"):
                raise table.error(key, "is the gateway's setting; move it above the first [[peer]]")
        table.refuse_unknown(known)
    return tables


def _read_suites(table: Table, allow_legacy: bool) -> tuple[str, ...] | None:
    names = table.optional("suites", values.suite_list)
    for suite in map(suites.find, names or ()):
        if suite.weakness and not allow_legacy:
            fix = "choose another, or put allow_legacy = true above the first [[peer]]"
            raise table.error("suites", f"{suite.caution}; {fix}")
    return names


def _read_peers(top: Table, own: Peer, allow_legacy: bool, unsaved: Unsaved) -> tuple[Peer, ...]:
    tables = _tables(top, "peer", _PEER_KEYS)
    if len(tables) > values.PEERS_MAX:
        raise top.error("peer", f"there are {len(tables)}; keep at most {values.PEERS_MAX}")
    peers: list[Peer] = []
    for table in tables:
        peer = _read_peer(table, _read_suites(table, allow_legacy) or own.suites, unsaved)
        _refuse_duplicate(table, peer, own, peers)
        peers.append(peer)
    _check_stations(tables, peers, own)
    return tuple(peers)


def _read_peer(table: Table, offered: tuple[str, ...], unsaved: Unsaved) -> Peer:
    def preshared_key(value: object) -> bytes:
        path = _beside(table.path, value)
        return keys.load_preshared(path, unsaved.get(path))

    public_key = table.required("public_key", values.public_key, '"B..."')
    return Peer(
        name=table.required("name", values.name, '"cell1"'),
        public_key=public_key,
        address=table.optional("address", values.address) or keys.address_of(public_key),
        suites=offered,
        preshared_key=table.optional("preshared_key_file", preshared_key),
        stations=table.optional("stations", values.stations) or (),
        monitor=table.optional("monitor", values.switch) or False,
        next_public_key=table.optional("next_public_key", values.public_key),
    )


def _check_stations(tables: list[Table], peers: list[Peer], own: Peer) -> None:
    gateways = {gateway.address: gateway.name for gateway in (own, *peers)}
    pinned: set[tuple[str, bytes]] = set()
    for table, peer in zip(tables, peers, strict=True):
        if peer.monitor and not peer.stations:
            fix = "list its stations, or move this above the first [[peer]] for the whole gateway"
            raise table.error("monitor", f"a peer needs pinned stations for it; {fix}")
        for station in peer.stations:
            if station in gateways:
                problem = f"is the gateway {gateways[station]}; list the equipment behind it"
            elif (peer.name, station) in pinned:
                problem = f"is already pinned to {peer.name}; remove one"
            elif len(pinned) == values.PINNED_MAX:
                problem = f"is one too many; pin at most {values.PINNED_MAX} in all"
            else:
                pinned.add((peer.name, station))
                continue
            raise table.error("stations", f"{station.hex(':')} {problem}")


def _refuse_duplicate(table: Table, peer: Peer, own: Peer, earlier: list[Peer]) -> None:
    for key in ("public_key", "name", "address"):
        if getattr(peer, key) == getattr(own, key):
            raise table.error(key, "is this gateway's own; give the peer's")
        for other in earlier:
            if getattr(peer, key) == getattr(other, key):
                raise table.error(
                    key, f"duplicate of the earlier peer {other.name}; remove one or correct it"
                )
    taken = {key for other in (own, *earlier) for key in (other.public_key, other.next_public_key)}
    if peer.public_key in taken:
        raise table.error("public_key", "is another peer's next key; remove one or correct it")
    if peer.next_public_key and peer.next_public_key in {peer.public_key, *taken}:
        raise table.error("next_public_key", "is listed already; remove it or correct it")
