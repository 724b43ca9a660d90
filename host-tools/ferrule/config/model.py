"""A gateway's configuration, as data. `toml_reader` reads it and `binary` compiles it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from ipaddress import IPv4Address, IPv4Interface

from ferrule.config import keys
from ferrule.config.rules import Rule

UNTAGGED = 4095


@dataclass(frozen=True)
class Peer:
    name: str
    public_key: bytes
    address: bytes
    suites: tuple[str, ...]  # the first is preferred
    preshared_key: bytes | None = field(default=None, repr=False)
    stations: tuple[bytes, ...] = ()  # pinned
    monitor: bool = False
    next_public_key: bytes | None = None

    @property
    def public_keys(self) -> list[bytes]:
        return list(filter(None, (self.public_key, self.next_public_key)))


@dataclass(frozen=True)
class Admin:
    name: str
    public_key: bytes
    read_only: bool = False


@dataclass(frozen=True)
class Config:
    name: str
    address: bytes
    peers: tuple[Peer, ...]
    rekey_seconds: int = 3600
    max_delay_ms: int = 2000
    mtu: int = 1500
    ipv4: IPv4Interface | None = None
    router: IPv4Address | None = None
    monitor: bool = False
    station_age: int = 300  # seconds
    lldp_peer: str | None = None
    follow_link: bool = False
    follow_peer: bool = False  # follow_link = "peer"
    ring: bool = False
    vlan: int | None = None  # an ID, or UNTAGGED
    allow_legacy: bool = False
    rules: tuple[Rule, ...] = ()
    admins: tuple[Admin, ...] = ()
    dhcp: bool = False
    syslog: tuple[IPv4Address, int] | None = None
    ntp: IPv4Address | None = None
    snmp_community: str | None = field(default=None, repr=False)
    # These are not in the binary form: where the tools find it, and a Linux gateway's interfaces.
    host: str | None = None
    plant: str | None = None
    network: str | None = None

    @property
    def suites(self) -> list[str]:
        """Those of any peer."""
        return list(dict.fromkeys(suite for peer in self.peers for suite in peer.suites))


@dataclass(frozen=True)
class Gateway:
    """All that one gateway needs in order to run."""

    key: keys.PrivateKey = field(repr=False)
    config: Config


@dataclass(frozen=True)
class Entry:
    """A gateway as its file describes it. A board that has made its own key gives none away."""

    config: Config
    public_key: bytes
    key: keys.PrivateKey | None = field(repr=False)
    next_public_key: bytes | None = None  # while its identity rotates

    @property
    def public_keys(self) -> list[bytes]:
        return list(filter(None, (self.public_key, self.next_public_key)))


def as_peer(name: str, key: keys.PrivateKey, suites: Sequence[str]) -> Peer:
    """How the others list the gateway that holds `key`."""
    public_key = keys.public_bytes(key)
    return Peer(name, public_key, keys.address_of(public_key), tuple(suites))
