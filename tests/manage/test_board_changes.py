"""Changing an emulated board while it forwards."""

import zlib
from dataclasses import replace
from importlib.metadata import version

import pytest
from scapy.layers.inet import ICMP, IP
from scapy.layers.l2 import Ether

from ferrule.config import binary, keys, model
from ferrule.config.rules import RULES_MAX, Action, Rule
from ferrule.manage import udp
from ferrule.manage.channel import Refused, Request
from ferrule.testbed import MS, SECOND, US, Port, make_pair, wire_time_ns
from tests.support.boards import backwards, cyclic_frame, data_of
from tests.support.desk import (
    DESK_IP,
    DESK_MAC,
    GATEWAY_IP,
    managed,
    managed_board,
    managed_pair,
    with_suites,
)

SUITES = ("aes128-gcm", "chacha20-poly1305")


def start_cycles(rig, count):
    a, b = rig.gateways
    frames = [cyclic_frame(number) for number in range(count)]
    for number, (there, back) in enumerate(zip(frames, backwards(frames), strict=True)):
        a.send(Port.PLANT, there, rig.now_ns + number * MS)
        b.send(Port.PLANT, back, rig.now_ns + number * MS + 400 * US)
    return rig.now_ns + count * MS


def worst_latency(rig, end_ns):
    """Once all have crossed, of which none may be missing."""
    assert rig.now_ns < end_ns, "the traffic ended too soon"
    rig.run(end_ns + 5 * MS - rig.now_ns)
    worst = 0
    for source, sink in (rig.gateways, rig.gateways[::-1]):
        assert data_of(sink.plant_out) == data_of(source.plant_in)
        pairs = zip(source.plant_in, sink.plant_out, strict=True)
        worst = max(worst, *(left.time_ns - entered.time_ns for entered, left in pairs))
    return worst


def test_erasing_and_a_change_of_suite_cost_no_cyclic_frame_and_outlast_the_power():
    with managed_pair(SUITES) as (rig, desk):
        end = start_cycles(rig, 1700)
        desk.apply(with_suites(desk.gateway.config, SUITES[1]))
        rig.await_line(desk.board, "peer b secured chacha20-poly1305")
        worst = worst_latency(rig, end)
        print(f"through a change of suite: at worst {worst / US:.0f} us")
        assert worst <= 300 * US

        desk.board.power_cycle()
        rig.await_line(desk.board, "peer b secured chacha20-poly1305", times=2)
        assert "warning" not in desk.board.console


@pytest.mark.full
def test_a_full_hub_takes_a_change_without_missing_a_cycle():
    with managed_pair() as (rig, desk):
        settings = desk.gateway.config
        absent = [model.as_peer(f"cell{i}", keys.generate(), SUITES[:1]) for i in range(31)]
        rules = [
            Rule(f"r{i}", Action.DROP, peer=f"cell{i % 30}", ethertype=0x9000)
            for i in range(RULES_MAX)
        ]
        hub = replace(settings, peers=(*absent, *settings.peers), rules=tuple(rules))
        desk.apply(hub)
        compiled = binary.compile_config(replace(hub, peers=(*absent[:-1], *settings.peers)))
        desk.upload(compiled)
        rig.assert_both_ways_work()
        for each in rig.gateways:
            each.plant_in.clear()
            each.plant_out.clear()
        end = start_cycles(rig, 200)
        desk.ask(Request.APPLY, binary.digest(compiled) + (30).to_bytes(2))
        worst = worst_latency(rig, end)
        print(f"through a change of a full hub: at worst {worst / US:.0f} us")
        assert worst <= 2 * MS


@pytest.mark.full
def test_a_removed_peer_is_cut_off_at_once_and_stays_so_after_a_rollback_and_a_power_cut():
    with managed_pair() as (rig, desk):
        a, b = rig.gateways
        before = desk.gateway.config
        desk.try_out(replace(before, peers=(), rekey_seconds=7), seconds=1)
        for event in (None, "configuration rolled back: nobody confirmed it", "power"):
            if event == "power":
                a.power_cycle()
                desk.close()
                rig.await_line(a, "link network up", times=2)
                rig.run(500 * MS)
            elif event:
                rig.await_line(a, event)
            assert rig.carry(a, b, [cyclic_frame(1)]) == []
            assert rig.carry(b, a, backwards([cyclic_frame(1)])) == []
        status = desk.status()
        assert status["configuration"] == binary.digest(binary.compile_config(before)).hex()
        assert (
            "removed by a change" in status["problems"][0]
            and "stay removed" in status["warnings"][0]
        )

        desk.apply(before)
        rig.run_until(lambda: a.secured, "the peer's return")
        rig.assert_both_ways_work()


@pytest.mark.full
def test_a_power_cut_during_the_erase_leaves_the_board_as_it_was():
    gateway = managed(make_pair()[0])
    with managed_board(gateway) as (rig, desk):
        desk.apply(replace(gateway.config, name="second"))
        desk.ask(
            Request.BEGIN, bytes.fromhex(desk.status()["configuration"]) + (100).to_bytes(4) + b"\0"
        )
        rig.run(300 * MS)
        desk.board.power_cycle()
        rig.await_line(desk.board, "ready second")
        rig.await_line(desk.board, "link network up", times=2)
        desk.close()
        desk.apply(replace(gateway.config, name="third"))
        desk.board.power_cycle()
        rig.await_line(desk.board, "ready third")


def resealed(compiled, change):
    body = change(compiled[:-4])
    body = body[:6] + (len(body) + 4).to_bytes(4) + body[10:]
    return body + zlib.crc32(body).to_bytes(4)


def test_the_board_checks_a_configuration_itself_and_says_why_it_refuses():
    gateway = managed(make_pair()[0])
    settings = gateway.config
    good = binary.compile_config(settings)
    crowd = tuple(
        model.as_peer(f"p{i}", keys.generate(), ["twofish128-ctr+hmac-sha256"]) for i in range(20)
    )
    off_curve = replace(settings.peers[0], public_key=b"\4" + bytes(64))
    cases = {
        "from a newer release": resealed(good, lambda body: body[:5] + b"\2" + body[6:]),
        "is from a newer": resealed(good, lambda body: body + b"\0\x63\0\0"),
        "a suite that this build lacks": with_suites(settings, "ascon-aead128"),
        "damaged or cut off": good[:-1],
        "not a point on P-256": replace(settings, peers=(off_curve,)),
        "not enough memory": replace(settings, peers=crowd),
    }
    with managed_board(gateway) as (_, desk):
        for reason, bad in cases.items():
            with pytest.raises(Refused, match=f"^a refuses: .*{reason}"):
                desk.try_out(bad)
        with pytest.raises(Refused, match="larger than a slot"):
            desk.upload(bytes(128 * 1024))
        status = desk.status()
        assert (status["configuration"], status["trial"]) == (binary.digest(good).hex(), None)
        assert status["management"]["refused"] == len(cases) + 1
        assert desk.board.boots == 1


@pytest.mark.full
def test_a_flood_of_pings_and_management_requests_costs_no_cyclic_frame():
    with managed_pair(snmp_community="watch") as (rig, desk):
        desk.connect()
        head = Ether(src=DESK_MAC, dst=desk.gateway.config.address.hex(":"))
        ping = head / IP(src=DESK_IP, dst=GATEWAY_IP) / ICMP()
        openings = [udp.Opening(desk.credentials)]
        fixed = [
            bytes(ping),
            bytes(ping / bytes(1400)),
            desk.frame(openings[0].message),
            desk.frame(bytes(80)),
            desk.frame(bytes(80), 161),
        ]
        requests = [
            desk.session.seal(desk.number + 1 + i, bytes([Request.STATUS]) + bytes(4))
            for i in range(400)
        ]
        desk.number += len(requests)
        cycles = 100
        end = start_cycles(rig, cycles + 1)
        at, sent = rig.now_ns, 0
        for request in requests:
            for frame in (desk.frame(request), *fixed):
                desk.board.send(Port.NETWORK, frame, at)
                at += wire_time_ns(len(frame)) * 5 // 4  # 80 Mbit/s, so the peer's frames have room
                sent += 1
        assert at - rig.now_ns > 0.8 * cycles * MS
        worst = worst_latency(rig, end)
        print(f"beside {sent} pings and requests: at worst {worst / US:.0f} us")
        assert worst <= 400 * US
        assert len(desk.arrivals()) > cycles / 2
        status = desk.status()
        assert status["management"]["malformed"] > 0 and status["drops"]["queue_full"] > 0
        assert desk.board.boots == 1
        for name, use in desk.board.status().stacks.items():
            assert use.used < use.size, name


def test_a_restart_and_a_fault_are_in_the_next_log():
    gateway = managed(make_pair()[0])
    with managed_board(gateway) as (rig, desk):
        assert desk.log()[0] == f"started after power-on, version {version('ferrule')}"
        desk.ask(Request.REBOOT)
        rig.await_line(desk.board, "link network up", times=2)
        desk.close()
        start, address, *_ = desk.log()
        assert "started after a reset by the firmware" in start
        assert address == f"address {GATEWAY_IP}"
        desk.board.hang("frl_gateway_tick")
        rig.run_until(lambda: desk.board.boots == 3, "the watchdog", 3 * SECOND)
        rig.await_line(desk.board, "link network up", times=3)
        rig.await_links()
        desk.close()
        start, fault, *_ = desk.log()
        assert "started after a reset by the watchdog" in start
        assert fault == "the last run ended in a fault: the forwarding task hangs"
