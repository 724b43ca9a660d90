"""lwIP answers ARP and ping on the network port, only when configured, and disturbs nothing."""

from ipaddress import IPv4Interface

import pytest
from scapy.layers.inet import ICMP, IP, UDP
from scapy.layers.l2 import ARP, Ether

from ferrule.testbed import MS, US, Port, make_pair
from ferrule.wire import frames
from tests.support.boards import alone, backwards, cyclic_frame, data_of, new_drops, secured, slot

A, B = make_pair()
HOST_MAC, HOST_IP, GATEWAY_IP = "02:00:00:00:00:09", "192.0.2.9", "192.0.2.1"


def who_has(address):
    request = ARP(hwsrc=HOST_MAC, psrc=HOST_IP, pdst=address)
    return bytes(Ether(src=HOST_MAC, dst="ff:ff:ff:ff:ff:ff") / request).ljust(60, b"\0")


def packet(to, payload):
    return bytes(
        Ether(src=HOST_MAC, dst=to.config.address.hex(":"))
        / IP(src=HOST_IP, dst=GATEWAY_IP)
        / payload
    )


def ping(to, data):
    return packet(to, ICMP(id=7, seq=1) / data)


def answers(gateway, seen):
    sent = [Ether(data) for data in data_of(gateway.network_out[seen:])]
    return [frame for frame in sent if frame.type in (0x0800, 0x0806)]


def ask(rig, gateway, frame):
    seen = len(gateway.network_out), [len(each.plant_out) for each in rig.gateways]
    gateway.send(Port.NETWORK, frame)
    rig.run(5 * MS)
    assert [len(each.plant_out) for each in rig.gateways] == seen[1]
    return answers(gateway, seen[0])


@pytest.fixture(scope="module")
def rig():
    """Only the first gateway has an address."""
    with secured(slot(A, ipv4=IPv4Interface(f"{GATEWAY_IP}/24")), B) as rig:
        yield rig


def test_arp_is_answered_for_the_gateways_address_alone(rig):
    a, _ = rig.gateways
    (reply,) = ask(rig, a, who_has(GATEWAY_IP))
    assert (reply.dst, reply.op, reply.psrc) == (HOST_MAC, 2, GATEWAY_IP)
    assert reply.hwsrc == reply.src == A.config.address.hex(":")
    assert ask(rig, a, who_has("192.0.2.2")) == []


@pytest.mark.parametrize("size", [18, 57, 1472])
def test_ping_is_answered(rig, size):
    a, _ = rig.gateways
    ask(rig, a, who_has(GATEWAY_IP))
    data = bytes(i % 251 for i in range(size))
    (reply,) = ask(rig, a, ping(A, data))
    expected = IP(src=GATEWAY_IP, dst=HOST_IP, id=reply[IP].id, ttl=reply[IP].ttl)
    assert bytes(reply[IP]) == bytes(expected / ICMP(type="echo-reply", id=7, seq=1) / data)


def test_other_and_malformed_packets_get_no_answer(rig):
    a, _ = rig.gateways
    long = ping(A, bytes(200))
    bad_header_length = long[:14] + b"\x41" + long[15:]
    for frame in (packet(A, UDP(dport=7) / bytes(20)), long[:100], bad_header_length):
        assert ask(rig, a, frame) == []
    assert len(ask(rig, a, who_has(GATEWAY_IP))) == 1


def test_without_an_address_nothing_is_answered(rig):
    _, b = rig.gateways
    with new_drops(b) as drops:
        for frame in (who_has(GATEWAY_IP), who_has("0.0.0.0"), ping(B, bytes(18))):
            assert ask(rig, b, frame) == []
    assert drops == {"unprotected": 1, "background": 2}
    assert answers(b, 0) == []


def test_plant_frames_for_the_gateways_address_are_only_forwarded(rig):
    a, b = rig.gateways
    frames = [who_has(GATEWAY_IP), ping(A, bytes(18))]
    seen = len(a.network_out)
    assert rig.carry(a, b, frames) == frames
    assert rig.carry(b, a, backwards(frames)) == backwards(frames)
    assert answers(a, seen) == []


@pytest.mark.full
@pytest.mark.parametrize("size", [18, 1472])
def test_a_flood_of_pings_costs_no_cyclic_frame(rig, size):
    a, b = rig.gateways
    ask(rig, a, who_has(GATEWAY_IP))
    seen = len(a.network_out), len(a.plant_out), len(b.plant_in)
    request = ping(A, bytes(size))
    gap = (len(request) + 24) * 100  # ns: 80 Mbit/s, so that the peer's frames have room
    frames = backwards([cyclic_frame(number) for number in range(20)])
    for number, frame in enumerate(frames):
        b.send(Port.PLANT, frame, rig.now_ns + number * MS)
    for _ in frames:
        for at in range(rig.now_ns, rig.now_ns + MS - gap, gap):
            a.send(Port.NETWORK, request, at)
        rig.run(MS)
    rig.run(10 * MS)

    left, entered = a.plant_out[seen[1] :], b.plant_in[seen[2] :]
    assert data_of(left) == frames
    assert max(x.time_ns - y.time_ns for x, y in zip(left, entered, strict=True)) <= 300 * US
    assert len(answers(a, seen[0])) > len(frames)
    status = a.status()
    assert status.stacks["service"].used <= 0.85 * status.stacks["service"].size
    assert a.boots == 1


@pytest.mark.full
def test_with_a_vlan_it_answers_in_that_one_only():
    def in_vlan(frame, number):
        return frames.with_tag(frame, bytes.fromhex("8100") + number.to_bytes(2))

    with alone(slot(A, ipv4=IPv4Interface(f"{GATEWAY_IP}/24"), vlan=100)) as (rig, gateway):
        rig.await_links()
        rig.run(200 * MS)
        gateway.take(Port.NETWORK)
        full = ping(A, bytes(1472))
        for frame in (
            in_vlan(who_has(GATEWAY_IP), 100),
            in_vlan(full, 100),
            full,
            in_vlan(full, 5),
        ):
            gateway.send(Port.NETWORK, frame)
            rig.run(5 * MS)
        sent = [Ether(data) for data in data_of(gateway.take(Port.NETWORK))]
    assert {frame.vlan for frame in sent} == {100}
    assert [len(frame) for frame in sent if ARP in frame or ICMP in frame] == [60, 1518, 1518]
