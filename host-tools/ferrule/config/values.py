"""Parsers for a configuration's single values. Each raises ValueError with the fix."""

import difflib
import re
import unicodedata
from collections.abc import Callable, Collection
from ipaddress import IPv4Address, IPv4Interface

from ferrule.config import keys, suites
from ferrule.config.model import UNTAGGED

NAME_MAX = 31
SUITES_MAX = 8
PEERS_MAX = 256
PINNED_MAX = 4096
ADMINS_MAX = 8
DHCP = "dhcp"
SYSLOG_PORT = 514


def text(value: object) -> str:
    if not isinstance(value, str):
        raise ValueError('must be text in "quotes"')
    if not value.strip() or "\0" in value:
        raise ValueError("is empty" if not value.strip() else "holds a NUL character")
    return value.strip()


def name(value: object) -> str:
    """A name is also a file's name and one word on the console."""
    word = unicodedata.normalize("NFC", text(value))
    if not re.fullmatch(r"[^\W_][\w.-]*", word):
        raise ValueError("use one word of letters, digits and, after the first, '-', '_' or '.'")
    if len(word.encode()) > NAME_MAX:
        raise ValueError(f"takes {len(word.encode())} bytes; shorten it to {NAME_MAX}")
    return word


def one_of(words: Collection[str], value: object) -> str:
    wanted = re.sub(r"[_ ]", "-", text(value).lower())
    if wanted not in words:
        raise ValueError(f"{value!r} is unknown; {nearest(wanted, words)}")
    return wanted


def peer_name(peers: Collection[str]) -> Callable[[object], str]:
    def parse(value: object) -> str:
        if (wanted := name(value)) not in peers:
            fix = nearest(wanted, peers) if peers else "add its [[peer]] or remove this"
            raise ValueError(f"there is no peer {wanted}; {fix}")
        return wanted

    return parse


def nearest(wanted: str, known: Collection[str]) -> str:
    close = difflib.get_close_matches(wanted.lower(), known, n=1, cutoff=0.5)
    return f"did you mean {close[0]}?" if close else f"use {', '.join(known)}"


def role(value: object) -> str:
    return one_of(("hub", "spoke", "mesh"), value)


def switch(value: object) -> bool:
    if not isinstance(value, bool):
        raise ValueError("must be true or false, without quotes")
    return value


def follow_link(value: object) -> bool | str:
    if isinstance(value, bool):
        return value
    if not (isinstance(value, str) and value.strip().lower() == "peer"):
        raise ValueError('must be true or false without quotes, or "peer"')
    return "peer"


def vlan(value: object) -> int:
    if isinstance(value, str) and value.strip().lower() == "untagged":
        return UNTAGGED
    if type(value) is not int or not 0 < value < UNTAGGED:
        raise ValueError('must be an ID from 1 to 4094 without quotes, or "untagged"')
    return value


def interface(value: object) -> str:
    word = text(value)
    if not re.fullmatch(r"[^\s/:]+", word) or len(word.encode()) > 15:  # IFNAMSIZ, less its NUL
        raise ValueError('must be the name of an interface, such as "eth1"; `ip link` lists them')
    return word


def whole_number(lowest: int, highest: int) -> Callable[[object], int]:
    def parse(value: object) -> int:
        if type(value) is not int or not lowest <= value <= highest:
            raise ValueError(f"must be a whole number from {lowest} to {highest}, without quotes")
        return value

    return parse


def max_delay_ms(value: object) -> int:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0.1 <= value <= 60:
        raise ValueError("must be seconds from 0.1 to 60, without quotes or a unit")
    return round(value * 1000)


def suite_list(value: object) -> tuple[str, ...]:
    if not isinstance(value, list) or not 1 <= len(value) <= SUITES_MAX:
        raise ValueError(f'must list 1 to {SUITES_MAX} suites, as in ["{suites.DEFAULT}"]')
    names = tuple(suites.find(text(item)).name for item in value)
    for suite in names:
        if names.count(suite) > 1:
            raise ValueError(f"lists {suite} twice; remove one")
    return names


def any_public_key(value: object) -> bytes:
    return keys.parse_public(text(value))


def public_key(value: object) -> bytes:
    try:
        return any_public_key(value)
    except ValueError as error:
        raise ValueError(f"{error}; copy it from `ferrule check` on the peer's file") from None


def ethernet_address(value: object) -> bytes:
    digits = re.sub(r"[-:.]", "", text(value))
    if not re.fullmatch(r"[0-9a-fA-F]{12}", digits):
        raise ValueError(f"{value!r} must be an Ethernet address such as 02:00:5e:10:00:01")
    return bytes.fromhex(digits)


def address(value: object) -> bytes:
    octets = ethernet_address(value)
    if octets[0] & 1 or not any(octets):
        raise ValueError(f"{value!r} must be unicast: not all zeros, and with an even first byte")
    return octets


def stations(value: object) -> tuple[bytes, ...]:
    # An empty list would read as "no station", and mean "any station".
    if not isinstance(value, list) or not value:
        raise ValueError('must list addresses, as in ["00:0e:8c:00:00:01"]; or remove the line')
    return tuple(map(address, value))


def ipv4_interface(value: object) -> IPv4Interface:
    form = 'must be an address with a prefix length of 1 to 30, such as "192.168.0.10/24"'
    form += f', or "{DHCP}"'
    try:
        interface = IPv4Interface(text(value))
    except ValueError:
        raise ValueError(form) from None
    if not 1 <= interface.network.prefixlen <= 30:
        raise ValueError(form)
    _check_host(interface.ip, interface)
    return interface


def router(interface: IPv4Interface | None) -> Callable[[object], IPv4Address]:
    def parse(value: object) -> IPv4Address:
        if interface is None:
            raise ValueError("needs ipv4_address, with a fixed address; add that or remove this")
        try:
            host = IPv4Address(text(value))
        except ValueError:
            raise ValueError('must be an address such as "192.168.0.1"') from None
        if host not in interface.network or host == interface.ip:
            raise ValueError(f"must be another host in {interface.network}")
        _check_host(host, interface)
        return host

    return parse


def is_dhcp(value: object) -> bool:
    return isinstance(value, str) and value.strip().lower() == DHCP


def host(value: object) -> str:
    word = text(value)
    if not re.fullmatch(r"[A-Za-z0-9_]([A-Za-z0-9_.-]{0,252})", word):
        raise ValueError('must be an IPv4 address or a host\'s name, such as "cell1.plant.example"')
    return word


def syslog_server(value: object) -> tuple[IPv4Address, int]:
    address, colon, port = text(value).partition(":")
    try:
        server = IPv4Address(address), int(port) if colon else SYSLOG_PORT
    except ValueError:
        raise ValueError('must be an address, such as "192.168.0.5" or "192.168.0.5:514"') from None
    if not 1 <= server[1] <= 65535:
        raise ValueError("its port must be from 1 to 65535")
    _require_reachable(server[0])
    return server


def server(value: object) -> IPv4Address:
    try:
        address = IPv4Address(text(value))
    except ValueError:
        raise ValueError('must be an address, such as "192.168.0.5"') from None
    _require_reachable(address)
    return address


def _require_reachable(address: IPv4Address) -> None:
    if address.is_multicast or address.is_loopback or address.is_reserved or not int(address):
        raise ValueError(f"the gateway cannot send to {address}; give the server's address")


def community(value: object) -> str:
    word = text(value)
    if not re.fullmatch(rf"[!-~]{{1,{NAME_MAX}}}", word):
        raise ValueError(f"use up to {NAME_MAX} ASCII characters, without spaces")
    return word


def _check_host(host: IPv4Address, interface: IPv4Interface) -> None:
    edges = (interface.network.network_address, interface.network.broadcast_address)
    if host in edges or host.is_multicast or host.is_loopback or host.is_reserved:
        raise ValueError(f"no host in {interface.network} can have {host}; choose another")
