"""The host's own network stack is no way around the gateway."""

import os
import signal
import socket

import pytest
from scapy.layers.inet import IP, UDP
from scapy.layers.inet6 import ICMPv6ND_RA, ICMPv6NDOptPrefixInfo, IPv6
from scapy.layers.l2 import ARP, Ether

from ferrule.testbed.raw_port import RawPort
from tests.support.daemons import PATIENCE, STATION, alive, frame, receive, shell, until

OWN = "02:00:00:00:00:99"
STRANGER = "02:00:00:00:00:66"
HOST = "198.51.100.1"


def probe(line, sender):
    """Which ways into box `a` are open to frames from `sender`. A veth's frames are dealt with by
    the time that send() returns, so the wait is for good measure."""
    space, ether = line.a.space, Ether(src=STRANGER, dst=OWN)
    advertisement = ICMPv6ND_RA() / ICMPv6NDOptPrefixInfo(prefix="2001:db8:1::")
    sender.arrived()
    with space.socket(socket.AF_INET, socket.SOCK_DGRAM) as service:
        service.bind((HOST, 9))
        service.settimeout(0.1)
        sender.send(bytes(ether / ARP(hwsrc=STRANGER, psrc="0.0.0.0", pdst=HOST)))
        sender.send(bytes(ether / IP(src="192.0.2.7", dst=HOST) / UDP(dport=9) / b"in"))
        sender.send(bytes(ether / IPv6(src="fe80::7", dst="ff02::1", hlim=255) / advertisement))
        try:
            delivered = service.recv(9) == b"in"
        except TimeoutError:
            delivered = False
    ways = {
        "another address": delivered,
        "ARP": any(data[12:14] == b"\x08\x06" for data in sender.arrived()),
        "autoconfiguration": "2001:db8:1:" in shell(space, "ip -6 address"),
    }
    shell(space, "ip -6 address flush scope global")
    return {way for way, is_open in ways.items() if is_open}


ALL_WAYS = {"another address", "ARP", "autoconfiguration"}


def make_welcoming(space, port):
    shell(
        space,
        f"""ip link set lo up
        ip address add {HOST}/32 dev lo
        ip link set {port} address {OWN}
        cd /proc/sys/net
        echo 0 | tee ipv6/conf/{port}/disable_ipv6 ipv4/conf/*/rp_filter ipv4/conf/*/arp_ignore""",
    )


@pytest.mark.parametrize("port", ["plant", "net"])
def test_the_host_is_out_of_reach_until_a_clean_stop(line, port):
    make_welcoming(line.a.space, port)
    far_end = ("eth", line.cells["a"]) if port == "plant" else ("net", line.b.space)
    with RawPort(*far_end) as sender:
        assert probe(line, sender) == ALL_WAYS
        line.a.start()
        assert probe(line, sender) == set()
        assert line.a.stop() == 0
        assert probe(line, sender) == ALL_WAYS


@pytest.mark.full(but=["all"])
@pytest.mark.parametrize("victim", ["run", "monitor", "forwarder", "all"])
def test_the_host_stays_out_of_reach_when_the_gateway_is_killed(line, victim):
    make_welcoming(line.a.space, "plant")
    line.a.start()
    run = line.a.process.pid
    monitor, forwarder = line.a.daemon_pids()
    pids = {"run": run, "monitor": monitor, "forwarder": forwarder, "all": -run}
    os.kill(pids[victim], signal.SIGKILL)
    assert line.a.process.wait(PATIENCE) == (1 if victim in ("monitor", "forwarder") else -9)
    until(lambda: not alive(monitor) and not alive(forwarder), "no orphan")
    assert probe(line, line.ports["a"]) == set()
    until(lambda: "promiscuity 0" in shell(line.a.space, "ip -details link show plant"))

    assert line.a.refusal(ports=("--plant", "plant", "--network", "lo"))[0] == 2
    assert probe(line, line.ports["a"]) == set()
    line.a.start()
    assert line.a.stop() == 0
    assert probe(line, line.ports["a"]) == ALL_WAYS


def test_addresses_and_routes_added_later_carry_nothing(line):
    line.start()
    shell(
        line.a.space,
        f"""ip link set net address {OWN}
        ip address add 192.0.2.1/24 dev plant
        ip address add 203.0.113.1/24 dev net
        ip neighbour add 192.0.2.2 lladdr {STATION["a"].hex(":")} dev plant
        echo 1 > /proc/sys/net/ipv4/ip_forward
        echo 0 > /proc/sys/net/ipv6/conf/plant/disable_ipv6""",
    )
    routed = bytes(Ether(src=STRANGER, dst=OWN) / IP(src="203.0.113.2", dst="192.0.2.2") / UDP())

    def leaks():
        with (
            line.a.space.socket(socket.AF_INET, socket.SOCK_DGRAM) as host,
            line.b.space.socket(socket.AF_PACKET, socket.SOCK_RAW) as cable,
        ):
            host.sendto(b"", ("192.0.2.2", 9))
            cable.setsockopt(263, 20, 1)  # PACKET_QDISC_BYPASS, or box b would stop it
            cable.sendto(routed, ("net", 0))

    leaks()
    line.assert_carries()
    assert line.a.stop() == 0
    leaks()
    sources = set()
    until(
        lambda: (
            sources.update(Ether(d)[IP].src for d in line.ports["a"].arrived() if IP in Ether(d))
            or sources == {"192.0.2.1", "203.0.113.2"}
        ),
        "both to arrive without a gateway",
    )


def test_the_host_cannot_speak_as_the_port_even_with_a_new_address(line):
    line.a.start()
    shell(line.a.space, f"ip link set plant address {OWN}")
    lldp = bytes(Ether(src=OWN, dst="01:80:c2:00:00:0e", type=0x88CC) / bytes(46))
    with RawPort("plant", line.a.space) as host:

        def stopped():
            host.send(lldp)
            host.send(frame("b"))
            return receive(line.ports["a"], 1) == [frame("b")]

        until(stopped)


def test_a_bridge_or_a_removed_filter_is_undone(line):
    line.start()
    shell(line.a.space, "ip link add br0 up type bridge; ip link set plant master br0")
    line.a.await_log("plant was added to a bridge or bond")
    assert "br0" not in shell(line.a.space, "ip link show plant")

    make_welcoming(line.a.space, "plant")
    shell(line.a.space, "tc qdisc delete dev plant clsact")
    line.a.await_log("were removed, and are back")
    assert probe(line, line.ports["a"]) == set()


@pytest.mark.parametrize(
    ("script", "status", "words"),
    [
        ("ip address add 192.0.2.1/24 dev net", 2, "net has the address 192.0.2.1"),
        (
            "echo 0 > /proc/sys/net/ipv6/conf/plant/disable_ipv6\n"
            "ip address add 2001:db8::1/64 dev plant",
            2,
            "plant has the address 2001:db8::1",
        ),
        ("ip link add br0 type bridge; ip link set net master br0", 2, "net is part of br0"),
        ("ip link add up0 link plant type macvlan", 2, "plant carries the interface up0"),
        ("ip link set plant mtu 1400", 2, "plant has an MTU of 1400"),
        ("ip link set net mtu 1496", 2, "set `mtu = 1496`"),
        ("ip link set net down; ip link set net name eth9", 2, "there is no interface net"),
        ("tc qdisc add dev net ingress", 1, "net: cannot shut the host's network stack out"),
    ],
)
def test_an_unfit_port_is_refused_and_left_alone(line, script, status, words):
    show = (
        "ip -brief link; ip link | grep -o 'mtu [0-9]*'; tc qdisc; tc filter show dev plant ingress"
    )
    before = shell(line.a.space, f"{script}\n{show}")
    result, message = line.a.refusal()
    assert (result, words in message) == (status, True), message
    assert shell(line.a.space, show) == before
