"""The record for an auditor: a healthy line's quiet, evidence, the journal and the history."""

import csv
import json
import shutil
import signal
import struct
from dataclasses import replace
from datetime import UTC, datetime
from importlib import metadata
from ipaddress import IPv4Address

import pytest
from scapy.layers.inet import IP, UDP
from scapy.layers.l2 import Ether

from ferrule.config import binary
from ferrule.config.rules import Action, Class, Rule
from ferrule.manage import log
from ferrule.site import history
from ferrule.testbed import MS, SECOND, Port, make_pair
from ferrule.testbed.network import OPEN
from tests.support.daemons import alive, own_warnings, until
from tests.support.desk import DESK_IP, DESK_MAC, managed, managed_board, managed_pair
from tests.support.lab import CYCLIC, frame, station
from tests.support.managed_lab import Cycles, Lab, Site

RESET = bytes.fromhex("8892 fefd 0400 00000001 0000 0006 0506 0002 0004")
NTP_EPOCH = 2_208_988_800


def udp_to(board, port):
    frames = (Ether(each.data) for each in board.network_out if each.data[12:14] == b"\x08\x00")
    return [each for each in frames if UDP in each and each[UDP].dport == port]


def wait(rig, desk, span_ns):
    for _ in range(span_ns // (20 * MS)):
        rig.run(20 * MS)
        desk.arrivals()  # which answers ARP


def test_after_a_power_cycle_a_board_still_says_who_changed_what_and_when():
    gateway = managed(make_pair()[0])
    with managed_board(gateway) as (rig, desk):
        changed = replace(gateway.config, rekey_seconds=600)
        desk.apply(changed)
        when = datetime.now(UTC)
        desk.board.power_cycle()
        desk.close()
        rig.await_line(desk.board, "link network up", 2)
        events = log.Reader().news(desk)
    kept = [event for event in events if event["run"] == 1]
    assert [event["text"] for event in kept] == [
        f"started after power-on, version {metadata.version('ferrule')}",
        "configuration changed by anna, on trial for 30 s",
        "anna changed rekey_seconds",
        "configuration confirmed by anna",
    ]
    assert all(abs((event["time"] - when).total_seconds()) < 60 for event in kept)
    digests = [binary.digest(binary.compile_config(c)).hex() for c in (gateway.config, changed)]
    assert [event["configuration"] for event in kept] == [digests[0], *[digests[1]] * 3]
    assert events[len(kept)]["event"] == "START"


def test_a_blocked_factory_reset_reaches_syslog_with_its_sender_and_the_servers_time():
    server = IPv4Address(DESK_IP)
    rule = Rule("no-reset", Action.DROP, classes=Class.DCP_RESET)
    with managed_pair(syslog=(server, 514), ntp=server, rules=(rule,)) as (rig, desk):
        wait(rig, desk, 2 * SECOND)
        (request,) = udp_to(desk.board, 123)
        then = struct.pack(">II", int(datetime(2031, 2, 3, tzinfo=UTC).timestamp()) + NTP_EPOCH, 0)
        for echo in bytes(8), bytes(request[UDP].payload)[40:48]:  # a forgery, then the answer
            assert desk.status()["clock"] == "administrator"
            head = Ether(src=DESK_MAC, dst=request.src) / IP(src=DESK_IP, dst=request[IP].src)
            answer = b"\x24\x02" + bytes(22) + echo + then + then
            desk.board.send(
                Port.NETWORK, bytes(head / UDP(sport=123, dport=request.sport) / answer)
            )
            wait(rig, desk, 20 * MS)
        rig.gateways[1].send(Port.PLANT, frame(station(2), station(1), head=RESET))
        wait(rig, desk, SECOND)
        found = desk.status()
        message = bytes(udp_to(desk.board, 514)[-1][UDP].payload).decode()
    sender, device = station(1).hex(":"), station(2).hex(":")
    assert found["clock"] == "ntp" and message.startswith("<132>1 2031-02-03T00:00:0")
    assert f'configuration="{found["configuration"]}"]' in message
    assert message.endswith(
        f"blocked dcp-reset frames from {sender} to {device}: policy, rule no-reset, peer b"
    )
    (drop,) = found["recent_drops"]
    assert drop.pop("first") == drop.pop("last") and drop.pop("age") < 2
    assert drop == {
        "reason": "policy",
        "rule": "no-reset",
        "peer": "b",
        "port": "network",
        "count": 1,
        "source": sender,
        "destination": device,
        "claimed": False,
        "service": "dcp-reset",
    }


def test_a_linux_gateways_changes_and_alarms_outlast_a_kill(line, ferrule):
    line.start()
    line.a.edit(top="rekey_seconds = 77")
    line.a.reload()
    line.b.stop()
    until(lambda: "peer b down" in ferrule("log", line.a.file).out)
    daemon = line.a.daemon_pids()
    line.a.stop(signal.SIGKILL)
    until(lambda: not any(map(alive, daemon)))
    line.a.start()
    events = [json.loads(each) for each in ferrule("log", line.a.file, "--json").out.splitlines()]
    kept = [event["text"] for event in events if event["run"] == 1]
    assert kept[0].startswith("started after the launch") and all(e["time"] for e in events)
    assert {"the file changed rekey_seconds", "peer b down"} <= set(kept)


@pytest.mark.parametrize("boards", [(), pytest.param(("cell1",), marks=pytest.mark.full)])
def test_a_healthy_line_that_is_rekeyed_rotated_and_reconfigured_raises_no_warning(
    namespaces, tmp_path, boards
):
    site = Site(tmp_path, "plc", "cell1", "cell2")
    with Lab(site, *boards) as lab:
        # From a copy, every gateway is managed over the network, as in a plant.
        desk = shutil.copytree(site.folder, tmp_path / "desk")
        with Cycles(lab, "plc", "cell1", period=0.004):
            lab.ferrule("rekey", desk)
            for name in ("cell1", "admin"):
                lab.ferrule("rotate", desk, name)
            file = desk / "plc.toml"
            file.write_text("station_age = 900\n" + file.read_text())
            lab.ferrule("apply", desk, "--yes")
        for name, found in json.loads(lab.ferrule("status", desk, "--json"))["gateways"].items():
            assert (own_warnings(found), found["problems"], found["recent_drops"]) == ([], [], [])
            assert found["refused"] == 0 and found["drops"]["background"] > 0, name
            counters = {key for key, count in found["management"].items() if count}
            assert counters <= {"requests", "outdated"}, name
        rows = list(csv.DictReader(lab.ferrule("log", desk, "--csv").lstrip("\ufeff").splitlines()))
        # An emulated board starts long after its peers, which rightly say that it does not answer.
        began = [row["event"] for row in rows].index("REKEY") if boards else 0
        assert [row["text"] for row in rows[began:] if row["severity"] != "notice"] == []
        applied, changed = (
            [row for row in rows if row["event"] == kind][-1] for kind in ("HISTORY", "CHANGED")
        )
        assert "with the key admin ran `ferrule apply" in applied["text"]
        assert applied["text"].endswith("which applied: + station_age: 900")
        assert (changed["gateway"], changed["text"]) == ("plc", "admin changed station_age")
        assert applied["configuration"] == changed["configuration"] != ""

        lab.tap(OPEN).send(frame(b"\xff" * 6, station(0xBAD), head=CYCLIC))
        said = lab.ferrule("status", desk)
        assert (
            f"plc: WARNING: frames in clear are being refused from {station(0xBAD).hex(':')}"
            in said
        )


def test_each_command_that_edits_a_site_is_in_its_history(ferrule, tmp_path):
    for command in (
        ("init", "site", "plc", "cell1", "cell2"),
        ("add", "site", "cell1", "--peer", "cell2"),
        ("remove", "site", "cell2"),
    ):
        assert ferrule(*command).status == 0
        assert ferrule("check", "site").status == 0
    ferrule("add", "site", "cell1", "--peer", "plc").refused("are peers already")
    (made, joined, removed), warnings = history.read(tmp_path / "site")
    assert "plc.key: created" in made.changes and "@" in made.user and not warnings
    assert joined.command == "ferrule add site cell1 --peer cell2"
    assert 'cell1.toml, peer cell2: + name = "cell2"' in joined.changes
    assert "cell2.key: moved to retired/cell2-1" in removed.changes
    assert "PRIVATE" not in (tmp_path / "site" / history.NAME).read_text()


def test_a_torn_or_edited_history_loses_no_other_line_and_stays_text(ferrule, tmp_path):
    ferrule("init", "site", "plc", "cell1")
    path = tmp_path / "site" / history.NAME
    entry = json.loads(path.read_text()) | {"user": "=cmd()\x1b[2J", "changes": ["x;@y"]}
    path.write_bytes(f"\ufeff{json.dumps(entry)}\r\n[]\r\n".encode() + b'{"time": "20')
    ferrule("psk", "site", "plc", "cell1")
    result = ferrule("log", "site", "--csv")
    _, first, second = csv.reader(result.out.splitlines())
    assert first[4].startswith("'=cmd()\\x1b[2J ran") and first[4].endswith("x;'@y")
    assert "ferrule psk" in second[4] and "left out line 2 and 1 more" in result.err
    assert result.status == 1  # no gateway answers


def test_a_secret_stays_out_of_the_history():
    lines = history.difference("a.toml", 'snmp_community = "old"', "'snmp_community'='new'")
    assert [line.endswith("= (not shown)") for line in lines] == [True, True]
