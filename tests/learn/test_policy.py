"""Learned rules, as real gateways apply them in `replay --site`."""

from pathlib import Path

import pytest
from scapy.layers.inet import TCP, UDP

from ferrule.config.rules import RULES_MAX
from ferrule.wire import capture as captures
from tests.learn.command import PLC, capture, flows, io, learn, replay, rules_of
from tests.support import lines
from tests.support import profinet as pn
from tests.support.lab import frame, station

pytestmark = pytest.mark.usefixtures("namespaces")

A, B = lines.device(0), lines.device(1)
OTHER_PLC, HMI, LAPTOP, STRANGER = map(station, range(5, 9))


def cell(name, *addresses):
    return f"--cell={name}={','.join(address.hex(':') for address in addresses)}"


def call(to, source, operation, body=b"", **options):
    return pn.over_ip(to, source, pn.rpc(operation, body, **options))


def causes(report):
    return {
        (row["source"][-2:], row["service"]): (row["gateway"], row["rule"])
        for row in report["dropped"]
    }


def life_cycle(controller, device):
    arp = frame(b"\xff" * 6, controller, head=b"\x08\x06")
    frames = [pn.identify(controller), pn.identity(controller, device, b"d"), arp]
    frames += [pn.set_name(device, controller, b"d"), pn.set_result(controller, device, 0x0202)]
    frames += call(device, controller, pn.CONNECT) + call(controller, device, pn.CONTROL)
    frames += call(device, controller, pn.WRITE, pn.multiple_write(pn.write(1, 4000), pn.write(2)))
    return [*frames, frame(controller, device, head=b"\x88\x92\xfc\x01")]


@pytest.mark.full
def test_each_controller_runs_its_own_devices_of_a_shared_cell(ferrule):
    learn(ferrule, io(0) + io(1, controller=OTHER_PLC), cell("cell", A, B))
    assert replay(ferrule, life_cycle(PLC, A) + life_cycle(OTHER_PLC, B))["passed"]
    wrong = [pn.set_name(B, PLC, b"x"), *call(A, OTHER_PLC, pn.WRITE), *io(1), pn.reset(A, PLC)]
    dropped = causes(replay(ferrule, wrong))
    assert dropped.pop(("01", "dcp-reset")) == ("cell", "no-reset")
    assert dropped.keys() == {("01", "dcp-set"), ("05", "rpc-write"), ("01", "cyclic")}
    assert {rule for _, rule in dropped.values()} == {"everything-else"}
    assert len(captures.read(Path("out/dropped.pcap")).packets) == 9


@pytest.mark.full
def test_other_flows_are_allowed_as_they_were_seen_and_a_reset_never(ferrule):
    seen = pn.over_ip(PLC, HMI, TCP(sport=50000, dport=102))
    seen += pn.over_ip(HMI, PLC, TCP(sport=102, dport=50000))
    seen += call(A, LAPTOP, pn.READ_IMPLICIT, pn.read(0xAFF0))
    seen += call(LAPTOP, A, pn.READ_IMPLICIT, pn.record(0x8009, 0xAFF0, bytes(3000)), kind=2)
    resets = [pn.reset(A, STRANGER), pn.reset(A, PLC), pn.set_result(PLC, A, 0x0506)]
    inventory = learn(ferrule, io(0) + seen + resets, cell("plc", PLC), cell("cell", A))
    peers = {gateway["name"]: gateway["peers"] for gateway in inventory["gateways"]}
    assert peers["plc"] == ["cell", "station-000006"] and peers["cell"] == ["plc", "tool-000007"]
    report = replay(ferrule, Path("line.pcap"))
    assert flows(report["dropped"]) < flows(inventory["left_out"])  # a response resets nothing
    assert [row["rule"] for row in report["dropped"]] == ["no-reset"] * 2

    unseen = pn.over_ip(PLC, HMI, TCP(sport=102, dport=50001)) + call(A, LAPTOP, pn.WRITE)
    unseen += pn.over_ip(A, HMI, TCP(sport=50000, dport=102))
    unseen += [frame(A, STRANGER), pn.identify(station(99))]
    later = pn.over_ip(PLC, HMI, TCP(sport=60123, dport=102))
    later.append(frame(A, LAPTOP, head=b"\x08\x06"))
    report = replay(ferrule, unseen + later)
    assert {row["first_frame"] for row in report["dropped"]} == {1, 2, 3, 4, 5}
    assert report["dropped"][2]["reason"] == "station-000006 and cell are not peers"
    assert "everything-else" in Path("out/report.html").read_text()


def test_a_hub_of_many_cells_has_few_rules_which_are_not_for_its_tools(ferrule):
    learn(ferrule, io(*range(70)) + call(PLC, LAPTOP, pn.READ, pn.read(1)), cell("plc", PLC))
    assert len(rules_of("plc")) == 5 and len(rules_of("device-010045")) == 3
    frames = life_cycle(PLC, lines.device(69))[3:] + call(PLC, LAPTOP, pn.WRITE, pn.write(1))
    frames = [data for data in frames if not data[0] & 1]
    assert causes(replay(ferrule, frames)) == {("07", "rpc-write"): ("plc", "tool-000007-only")}


def test_flows_that_do_not_fit_are_named_and_the_busiest_stay(ferrule):
    scan = [pn.over_ip(A, PLC, UDP(sport=50000, dport=port))[0] for port in range(100, 200)]
    inventory = learn(ferrule, io(0) + scan + scan[-1:], cell("cell", A))
    assert len(rules_of("cell")) == RULES_MAX
    assert len(inventory["left_out"]) == 100 - (RULES_MAX - 3)
    assert {flow["reason"] for flow in inventory["left_out"]} == {"too many rules"}
    assert replay(ferrule, scan[-1:])["passed"]


@pytest.mark.full
@pytest.mark.parametrize("bypassed", [False, True])
def test_a_switch_that_is_a_device_talks_only_if_it_is_bypassed(ferrule, bypassed):
    frames = [*io(0, 1), pn.lldp(station(3), B, b"hall", port=8)]
    learn(ferrule, frames, *["--bypass=hall"] * bypassed)
    report = replay(ferrule, frames + life_cycle(PLC, B))
    assert report["passed"] == bypassed
    assert all(B.hex(":") in (row["source"], row["destination"]) for row in report["dropped"])
    assert not replay(ferrule, [frame(PLC, B), pn.reset(PLC, B)])["delivered"]


def test_the_replay_proves_the_site_as_it_will_be_after_its_conversion(ferrule):
    learn(ferrule, io(0), "--monitor", "--ip=10.0.0.1/24", cell("plc", PLC), cell("cell", A))
    assert ferrule("psk", "site", "plc", "cell").status == 0
    Path("site/cell+plc.psk").unlink()
    assert causes(replay(ferrule, [*io(0), frame(A, PLC)])) == {
        ("01", "ethertype 88b6"): ("cell", "everything-else")
    }


def test_lldp_that_a_rule_bypasses_is_not_dropped(ferrule):
    learn(ferrule, frames := [*io(0), pn.lldp(station(3), A, b"drive")])
    file = Path("site/drive.toml")
    bypass = '[[rule]]\nname = "lldp"\naction = "bypass"\nclass = "lldp"\n'
    file.write_text(file.read_text().replace("\n[[rule]]", f"\n{bypass}[[rule]]", 1))
    assert replay(ferrule, frames)["delivered"] == len(frames)


def test_a_replay_needs_pins_and_frames_for_them(ferrule):
    source = capture(io(0))
    ferrule("init", "bare", "plc", "cell")
    ferrule("replay", source, "--site", "bare").refused("pins no station")
    ferrule("replay", "--site", "bare").refused("needs a CAPTURE")
    ferrule("replay", source, "--site", "missing").refused("missing")
    learn(ferrule, io(1, controller=OTHER_PLC))
    ferrule("replay", capture(io(0)), "--site", "site").refused("none of its frames")
