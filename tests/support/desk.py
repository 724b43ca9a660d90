"""An administrator's machine at an emulated board's network port, in emulated time."""

import json
import zlib
from contextlib import contextmanager
from dataclasses import replace
from ipaddress import IPv4Interface

from scapy.layers.inet import IP, UDP
from scapy.layers.l2 import ARP, Ether

from ferrule.config import binary, keys
from ferrule.config.model import Admin
from ferrule.manage import status, trial, udp
from ferrule.manage.channel import Channel, NoAnswer, Request
from ferrule.manage.serial_port import SerialPort
from ferrule.testbed import MS, SECOND, Port, changed, make_pair
from tests.support.boards import BoardRig, secured

ADMIN_KEY, READER_KEY = keys.generate(), keys.generate()
ADMINS = (
    Admin("anna", keys.public_bytes(ADMIN_KEY)),
    Admin("noc", keys.public_bytes(READER_KEY), read_only=True),
)
DESK_MAC, DESK_IP, GATEWAY_IP = "02:00:00:00:00:09", "192.0.2.9", "192.0.2.1"


def managed(gateway, **changes):
    settings = {"ipv4": IPv4Interface(f"{GATEWAY_IP}/24"), "admins": ADMINS, **changes}
    return changed(gateway, **settings)


def with_suites(settings, *suites):
    return replace(settings, peers=tuple(replace(p, suites=suites) for p in settings.peers))


class Desk(Channel):
    def __init__(self, rig, gateway, key=ADMIN_KEY, index=0):
        super().__init__(gateway.config.name)
        self.rig, self.board, self.gateway = rig, rig.gateways[index], gateway
        self.credentials = udp.Credentials(key, keys.public_bytes(gateway.key))
        self.session, self.number = None, 0
        self._seen = len(self.board.network_out)

    def close(self):
        self.session = None

    def frame(self, datagram, port=udp.PORT):
        head = Ether(src=DESK_MAC, dst=self.gateway.config.address.hex(":"))
        return bytes(
            head / IP(src=DESK_IP, dst=GATEWAY_IP) / UDP(sport=40000, dport=port) / datagram
        )

    def arrivals(self):
        """The datagrams for us. It answers ARP meanwhile."""
        frames, self._seen = self.board.network_out[self._seen :], len(self.board.network_out)
        found = []
        for frame in (Ether(each.data) for each in frames if each.data[12] == 0x08):
            if ARP in frame and frame[ARP].op == 1 and frame[ARP].pdst == DESK_IP:
                reply = ARP(op=2, hwsrc=DESK_MAC, psrc=DESK_IP, hwdst=frame.src, pdst=frame.psrc)
                self.board.send(Port.NETWORK, bytes(Ether(src=DESK_MAC, dst=frame.src) / reply))
            elif UDP in frame and frame[UDP].dport == 40000:
                found.append(bytes(frame[UDP].payload)[: frame[UDP].len - 8])
        return found

    def call(self, datagram, take):
        """Repeats what `datagram()` gives until `take` makes something of an answer."""
        for step in range(SECOND // MS):
            if step % 100 == 0:
                self.board.send(Port.NETWORK, self.frame(datagram()))
            self.rig.run(MS)
            for answer in self.arrivals():
                if (result := take(answer)) is not None:
                    return result
        raise NoAnswer("no answer")

    def connect(self):
        opening = udp.Opening(self.credentials)
        hello = opening.message
        self.call(
            lambda: hello, lambda data: opening.take(data) or opening.message != hello or None
        )
        self.session = self.call(lambda: opening.message, opening.take)

    def exchange(self, request):
        if not self.session:
            self.connect()
        self.number += 1
        return self.call(
            lambda: self.session.seal(self.number, request),
            lambda data: self.session.open(self.number, data),
        )

    def pause(self):
        self.rig.run(100 * MS)

    def status(self):
        return status.complete(status.read(self))

    def log(self):
        texts, cursor = [], 0
        while True:
            cursor, _, page = self.page(Request.LOG, cursor)
            if not page:
                return texts
            texts += [json.loads(line)["text"] for line in page.splitlines()]

    def upload(self, compiled):
        trial.upload(self, compiled, bytes.fromhex(self.status()["configuration"]), new_key=False)

    def try_out(self, settings, seconds=30):
        compiled = settings if isinstance(settings, bytes) else binary.compile_config(settings)
        self.upload(compiled)
        self.ask(Request.APPLY, binary.digest(compiled) + seconds.to_bytes(2))
        return binary.digest(compiled)

    def apply(self, settings):
        digest = self.try_out(settings)
        self.close()
        self.ask(Request.CONFIRM, digest)


class Serial(Channel):
    request_max = SerialPort.request_max

    def __init__(self, rig):
        super().__init__("the board")
        self.rig, self.board = rig, rig.gateways[0]

    def close(self):
        pass

    def pause(self):
        self.rig.run(100 * MS)

    def exchange(self, request):
        replies = self.board.console.count("<")
        self.board.type(f">{request.hex()}{zlib.crc32(request):08x}\n".encode())
        self.rig.await_line(self.board, "<", replies + 1)
        return bytes.fromhex(self.board.console.rpartition("<")[2].split()[0])[:-4]


@contextmanager
def managed_pair(suites=("aes128-gcm",), **changes):
    """The first of the two is managed."""
    a, b = make_pair(suites)
    a = managed(a, **changes)
    with secured(a, b) as rig:
        yield rig, Desk(rig, a)


@contextmanager
def managed_board(gateway, stored=None):
    with BoardRig(stored or gateway) as rig:
        rig.await_links()
        yield rig, Desk(rig, gateway)
