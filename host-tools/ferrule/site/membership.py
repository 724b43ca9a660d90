"""`ferrule add`, `remove`, `replace` and `psk`: keep the files of a site in step."""

import contextlib
import os
from collections.abc import Mapping, Sequence
from ipaddress import IPv4Interface
from itertools import takewhile
from pathlib import Path

from ferrule.config import keys, suites, values
from ferrule.config.model import Config
from ferrule.config.rules import Action, Rule, conditions
from ferrule.config.toml_table import Table
from ferrule.errors import BadInput
from ferrule.site import creation, update_keys
from ferrule.site.edit import Change, Site, editing
from ferrule.site.toml_edit import Document, Place, Value


def add(
    directory: Path, word: str, peer_words: Sequence[str], *, read_only: bool = False
) -> Change:
    """A new gateway, as a peer of those named, or else of the site's hub or mesh. A gateway
    that exists gets those named as further peers."""
    with editing(directory) as site:
        if word in site.documents and peer_words:
            return _join(site, word, peer_words, read_only)
        return _add(site, word, peer_words, read_only)


def _add(site: Site, word: str, peer_words: Sequence[str], read_only: bool) -> Change:
    directory = site.directory
    name = creation.check_names([*site.documents, word])[-1]
    update_keys.refuse_name(name)
    peers = list(dict.fromkeys(map(site.member, peer_words))) or site.with_role("hub", "mesh")
    if not peers:
        raise BadInput(f'{directory}: no file has role = "hub" or "mesh"; name a peer with --peer')
    key = keys.generate()
    gateways = [site.entries[peer] for peer in peers]
    offers = {peer: site.suites(peer) for peer in peers}
    mtu = min(gateway.config.mtu for gateway in gateways)
    role = "mesh" if site.with_role("mesh") and not peer_words else "spoke"
    legacy = any(suites.find(suite).weakness for offer in offers.values() for suite in offer)
    inherited = _inherited(site, peers) | ({"mtu": mtu} if mtu != Config.mtu else {})
    if address := inherited.get("ipv4_address"):
        advice = "set its `host`" if address == "dhcp" else "see that nothing else has that"
        site.change.notes.append(f"{name}: its ipv4_address is {address}; {advice}")
    admins = gateways[0].config.admins
    text = creation.settings(name, role, offers[peers[0]], admins, inherited, allow_legacy=legacy)
    own = Document(directory / f"{name}.toml", text)
    for peer, gateway in zip(peers, gateways, strict=True):
        entry: dict[str, Value] = dict(creation.peer_table(peer, gateway.public_key))
        if "address" in site.documents[peer].values:
            entry["address"] = gateway.config.address.hex(":")
        if offers[peer] != offers[peers[0]]:
            entry["suites"] = offers[peer]
        own.append("peer", entry)
        _list_at(site, peer, creation.peer_table(name, keys.public_bytes(key)), read_only)
    site.new_files = {own.path: own.text.encode(), directory / f"{name}.key": keys.to_pem(key)}
    for path in site.new_files:
        if os.path.lexists(path):
            raise BadInput(f"{path} exists, and add overwrites nothing; choose another name")
    return site.save(name)


def _list_at(site: Site, holder: str, entry: Mapping[str, Value], read_only: bool) -> None:
    document, config, name = site.documents[holder], site.entries[holder].config, str(entry["name"])
    if kept := _keep_lldp(document, config):
        site.change.notes.append(f"{holder}: set lldp_peer, so that LLDP still goes to {kept}")
    document.append("peer", entry)
    if read_only:
        site.change.notes.append(_let_only_read(document, config, name))
    elif any(_drops_the_rest(rule) for rule in config.rules):
        site.change.notes.append(f"{holder}: it drops by default, so give it a rule for {name}")


def _join(site: Site, name: str, peer_words: Sequence[str], read_only: bool) -> Change:
    for peer in dict.fromkeys(map(site.member, peer_words)):
        ends = [
            (holder, other)
            for holder, other in ((name, peer), (peer, name))
            if holder not in (each for each, _, _ in site.entries_of(other))
        ]
        if peer == name:
            raise BadInput(f"{name} cannot be its own peer")
        if not ends:
            raise BadInput(f"{name} and {peer} are peers already")
        for holder, other in ends:
            _list_at(site, holder, _as_listed(site, other, holder), read_only and holder == peer)
    return site.save(name)


def _as_listed(site: Site, name: str, holder: str) -> dict[str, Value]:
    """With the stations that its other peers have pinned to it, and a suite that both have."""
    gateway = site.entries[name]
    entry: dict[str, Value] = dict(creation.peer_table(name, gateway.public_key))
    if "address" in site.documents[name].values:
        entry["address"] = gateway.config.address.hex(":")
    if not set(site.suites(name)) & set(site.suites(holder)):
        entry["suites"] = [*site.suites(holder), *site.suites(name)]
    listings = (peer for each in site.entries.values() for peer in each.config.peers)
    pins = {pin for p in listings if p.public_key == gateway.public_key for pin in p.stations}
    return entry | ({"stations": sorted(pin.hex(":") for pin in pins)} if pins else {})


def remove(directory: Path, word: str) -> Change:
    with editing(directory, suspect=word) as site:
        name = site.member(word, *site.listed_names())
        for other, document, place in site.entries_of(name):
            alias = document.tables("peer")[place]["name"].strip()
            document.delete(place)
            site.change.notes += [f"{other}: {note}" for note in _forget(document, alias)]
        if own := site.documents.pop(name, None):
            site.obsolete += [own.path, directory / f"{name}.key.next"]
        return site.save(name)


def replace(directory: Path, word: str) -> Change:
    """New secrets for a gateway whose old ones are in a box that has left the plant."""
    with editing(directory, suspect=word) as site:
        name = site.member(word)
        key = keys.generate()
        site.renew_preshared_keys(name)
        site.set_public_key(name, keys.public_bytes(key))
        site.documents[name].replace("public_key", "key_file", f"{name}.key")
        site.new_files[directory / f"{name}.key"] = keys.to_pem(key)
        return site.save(name)


def share_key(directory: Path, first: str, second: str) -> Change:
    with editing(directory) as site:
        names = site.member(first), site.member(second)
        site.share_key(*names)
        return site.save("+".join(sorted(names)))


def _inherited(site: Site, peers: Sequence[str]) -> dict[str, Value]:
    """Each setting as the first of its peers that has it, or else any gateway, has it."""
    order = list(dict.fromkeys([*peers, *site.documents]))
    found: dict[str, Value] = {}
    for key in ("max_delay", "rekey_seconds", "vlan"):
        if having := [peer for peer in peers if key in site.documents[peer].values]:
            found[key] = site.documents[having[0]].values[key]
    model = next((name for name in order if "ipv4_address" in site.documents[name].values), None)
    if not model:
        return found
    ipv4 = site.entries[model].config.ipv4
    found["ipv4_address"] = str(_free_address(site, ipv4)) if ipv4 else "dhcp"
    for key in ("ipv4_router", "syslog", "ntp", "snmp_community"):
        if key in site.documents[model].values:
            found[key] = site.documents[model].values[key]
    return found


def _free_address(site: Site, like: IPv4Interface) -> IPv4Interface:
    """The next above the gateways' highest, or else the lowest that is free."""
    configs = [entry.config for entry in site.entries.values()]
    gateways = {config.ipv4.ip for config in configs if config.ipv4 and config.ipv4 in like.network}
    taken = gateways | {ip for c in configs for ip in (c.router, c.ntp, c.syslog and c.syslog[0])}
    for file in site.directory.glob("retired/*/*.toml"):  # a removed box may still be plugged in
        with contextlib.suppress(BadInput):
            if old := Table.read(file).optional("ipv4_address", values.ipv4_interface):
                taken.add(old.ip)
    network = like.network
    for start in (max(gateways), network.network_address):
        for step in range(1, int(network.broadcast_address) - int(start)):
            if start + step not in taken:
                return IPv4Interface((start + step, network.prefixlen))
    raise BadInput(f"{network} has no address left for another gateway")


def _drops_the_rest(rule: Rule) -> bool:
    return rule.action is Action.DROP and conditions(rule).keys() <= {"direction"}


def _let_only_read(document: Document, config: Config, peer: str) -> str:
    """The rules go below those that forbid something to everybody, and above all others."""
    bans = takewhile(lambda r: r.action is Action.DROP and not _drops_the_rest(r), config.rules)
    stem = peer.encode()[: values.NAME_MAX - len("-nothing-else")].decode(errors="ignore")
    tables: dict[str, dict[str, Value]] = {
        "reads": {"action": "protect", "class": ["arp", "dcp-identify", "rpc-read"]},
        "maintenance": {"action": "protect", "class": ["dcp", "rpc"], "closed": True},
        "nothing-else": {"action": "drop"},
    }
    for position, (purpose, table) in enumerate(tables.items(), len(list(bans))):
        head = {"name": f"{stem}-{purpose}", "direction": "to-plant", "peer": peer}
        document.insert(Place("rule", position), head | table)
    return f"{config.name}: {peer} may only read, unless you open the rule {stem}-maintenance"


def _keep_lldp(document: Document, config: Config) -> str | None:
    """LLDP goes to an only peer by itself, and would stop when a second one comes."""
    if len(config.peers) != 1 or config.lldp_peer:
        return None
    document.set(None, "lldp_peer", config.peers[0].name)
    return config.peers[0].name


def _forget(document: Document, peer: str) -> list[str]:
    """Removes what names a peer that is gone. Such a rule matched no other frames."""
    notes = []
    for place, rule in reversed(document.tables("rule").items()):
        if rule.get("peer", "").strip() == peer:
            document.delete(place)
            notes.append(f"removed the rule {rule['name']}, which was for {peer} only")
    if document.values.get("lldp_peer", "").strip() == peer:
        document.unset(None, "lldp_peer")
        notes.append(f"removed lldp_peer, which was {peer}")
    if not document.tables("peer"):
        notes.append("has no peer left")
    return notes
