"""The gateway's own settings: how each is written, stored and shown.

A new one takes a row in SETTINGS, a number in Record and a field of model.Config.
"""

import struct
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import IntEnum
from ipaddress import IPv4Address
from typing import Any

from ferrule.config import values
from ferrule.config.model import UNTAGGED


class Record(IntEnum):
    """The types of the binary form. A test compares them with gateway/config/settings.h."""

    NAME = 1
    ADDRESS = 2
    REKEY = 3
    MAX_DELAY = 4
    MTU = 5
    IPV4 = 6
    PEER = 7
    PUBLIC_KEY = 8
    PSK = 9
    SUITE = 10
    MONITOR = 11
    STATION = 12
    STATION_AGE = 13
    LLDP_NEIGHBOUR = 14
    FOLLOW_LINK = 15
    RULE = 16
    ACTION = 17
    DIRECTION = 18
    RULE_PEER = 19
    ETHERTYPE = 20
    CLASSES = 21
    RULE_ADDRESS = 22
    IP_PROTOCOL = 23
    PORTS = 24
    ALLOW_LEGACY = 25
    NEXT_PUBLIC_KEY = 26
    ADMIN = 27
    DHCP = 28
    SYSLOG = 29
    SNMP = 30  # the last that the first release has
    VLAN = 31
    FOLLOW_PEER = 32
    RING = 33
    INDEXES = 34
    CLOSED = 35
    NTP = 36

    def of(self, value: bytes = b"") -> bytes:
        return struct.pack(">HH", self, len(value)) + value


@dataclass(frozen=True)
class Form:
    """What kind of value a setting has."""

    parse: Callable[[object], Any]  # from TOML; raises ValueError with the fix
    pack: Callable[[Any], bytes] = str.encode
    unpack: Callable[[bytes], Any] = bytes.decode
    spell: Callable[[Any], str] = str


def _number(lowest: int, highest: int, size: int) -> Form:
    return Form(values.whole_number(lowest, highest), lambda n: n.to_bytes(size), int.from_bytes)


def _following(choice: bool | str) -> Form:
    """One value of follow_link. Each has a record of its own."""
    word = str(choice).lower()
    return replace(_SWITCH, parse=lambda v: values.follow_link(v) == choice, spell=lambda _: word)


_SWITCH = Form(values.switch, lambda _: b"", lambda _: True, lambda _: "")
_DELAY = replace(_number(0, 0, 4), parse=values.max_delay_ms, spell=lambda ms: f"{ms / 1000:g}")
_VLAN = replace(
    _number(0, 0, 2), parse=values.vlan, spell=lambda n: "untagged" if n == UNTAGGED else str(n)
)
_SERVER = Form(
    values.syslog_server,
    lambda server: server[0].packed + server[1].to_bytes(2),
    lambda value: (IPv4Address(value[:4]), int.from_bytes(value[4:])),
    "{0[0]}:{0[1]}".format,
)


@dataclass(frozen=True)
class Setting:
    key: str  # in TOML
    form: Form | None  # None: it depends on other settings, and is read and stored by hand
    record: Record | None = None  # None: only the host tools need it
    shown: tuple[str, str] | None = None  # by `ferrule check`: a label, and a format for the value
    stored_as: str | None = None  # its field of Config, if that has another name
    always: bool = False  # its record is written even for the default

    @property
    def field(self) -> str:
        return self.stored_as or self.key


# fmt: off
SETTINGS = (
    Setting("rekey_seconds", _number(1, 2**32 - 1, 4), Record.REKEY, ("rekey", "{} s"),
            always=True),
    Setting("max_delay", _DELAY, Record.MAX_DELAY, ("max delay", "{} s"), "max_delay_ms",
            always=True),
    Setting("mtu", _number(576, 1500, 2), Record.MTU, ("mtu", "{}"), always=True),
    Setting("ipv4_address", None, shown=("ipv4", "{}"), stored_as="ipv4"),
    Setting("ipv4_router", None, stored_as="router"),
    Setting("host", Form(values.host), shown=("host", "{}")),
    Setting("syslog", _SERVER, Record.SYSLOG, ("syslog", "{}")),
    Setting("ntp", Form(values.server, lambda ip: ip.packed, IPv4Address), Record.NTP,
            ("ntp", "{}")),
    Setting("snmp_community", Form(values.community), Record.SNMP, ("snmp", "on")),
    Setting("monitor", _SWITCH, Record.MONITOR),
    Setting("station_age", _number(1, 1_000_000, 4), Record.STATION_AGE, ("station age", "{} s")),
    Setting("lldp_peer", None, shown=("lldp peer", "{}")),
    Setting("vlan", _VLAN, Record.VLAN, ("vlan", "{}")),
    Setting("follow_link", _following(True), Record.FOLLOW_LINK, ("follow link", "yes")),
    Setting("follow_link", _following("peer"), Record.FOLLOW_PEER, ("follow link", "peer"),
            "follow_peer"),
    Setting("ring", _SWITCH, Record.RING, ("ring", "yes")),
    Setting("allow_legacy", _SWITCH, Record.ALLOW_LEGACY),
    Setting("plant", Form(values.interface), shown=("plant", "{}")),
    Setting("network", Form(values.interface), shown=("network", "{}")),
)
# fmt: on

STORED = [(each, each.form, each.record) for each in SETTINGS if each.form and each.record]
"""Those that have a record of their own."""
