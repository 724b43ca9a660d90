"""Other people's tools read what a board and a Linux gateway emit."""

import json
import os
import subprocess
import sys

import pytest
from prometheus_client.parser import text_string_to_metric_families
from scapy.utils import RawPcapWriter

from ferrule import paths
from ferrule.testbed.network import OPEN, SWITCH
from tests.support import tshark
from tests.support.command import COMMAND, run
from tests.support.lab import EXPERIMENTAL, frame, station
from tests.support.managed_lab import Lab, Site

pytestmark = pytest.mark.usefixtures("namespaces")
MIB = paths.root() / "host-tools/snmp/FERRULE-MIB.txt"
BOARD, DAEMON = "zelle-ü", "plc"  # a name that is not ASCII
DESK_IP = "192.168.0.3"
COUNTER_NAMES = {
    "drops": "ferruleDropReason",
    "counts": "ferruleCountName",
    "management": "ferruleManagementName",
}
RSYSLOG = """
global(workDirectory="{folder}" parser.escape8BitCharactersOnReceive="off")
module(load="imudp")
input(type="imudp" port="5514")
template(name="fields" type="string"
  string="%protocol-version%|%syslogfacility-text%|%syslogseverity-text%|%fromhost-ip%|%hostname%|%app-name%|%msgid%|%structured-data%|%msg%\\n")
action(type="omfile" file="{folder}/syslog" template="fields")
"""


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("monitoring"), DAEMON, BOARD)
    for name in site.ips:
        site.set(name, 'snmp_community = "watch"')
    site.append(BOARD, '[[rule]]\nname = "no-tests"\naction = "drop"\nethertype = 0x88B6')
    with Lab(site, BOARD) as running:
        running.cable = running.tap(SWITCH)
        running.tap(DAEMON).send(frame(station(2), station(1), head=EXPERIMENTAL))
        yield running


def snmp(lab, program, name, *arguments, community="watch", timeout="10"):
    options = ["-v2c", "-c", community, "-t", timeout, "-r", "1", "-M", MIB.parent, "-m", MIB]
    environment = os.environ | {"SNMP_PERSISTENT_DIR": str(lab.site.folder.parent / "snmp")}
    command = [program, *options, "-Os", lab.site.ips[name], *arguments]
    process = lab.start(OPEN, *command, stderr=subprocess.PIPE, env=environment, errors="replace")
    lab.until(lambda: process.poll() is not None, program)
    lines = process.stdout.read().splitlines()
    return dict(
        line.split(" = ", 1) for line in lines if " = " in line and "No more variables" not in line
    ), process.stderr.read()


def test_the_mib_is_valid():
    standard = paths.dependency("lwip") / "contrib/apps/LwipMibCompiler/Mibs"
    result = run("smilint", "-l", "3", MIB, env=os.environ | {"SMIPATH": str(standard)})
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize(("name", "kind"), [(BOARD, "stm32"), (DAEMON, "linux")])
def test_snmpwalk_reads_every_object_of_the_mib(lab, name, kind):
    values, errors = snmp(lab, "snmpwalk", name, "ferrule")
    assert "not increasing" not in errors and not any("Wrong Type" in v for v in values.values())
    assert values["ferruleKind.0"] == f"STRING: {kind}"
    assert values["ferrulePlantLink.0"] == "INTEGER: up(1)"
    assert values["ferrulePeerName.1"] == f"STRING: {BOARD if name == DAEMON else DAEMON}"
    assert values["ferrulePeerSecured.1"] == "INTEGER: true(1)"
    status = lab.remote_status(name)
    for table, column in COUNTER_NAMES.items():
        names = [value.split()[1] for key, value in values.items() if key.startswith(column)]
        assert names == list(status[table])
    assert snmp(lab, "snmpbulkwalk", name, "ferrule")[0].keys() == values.keys()
    assert snmp(lab, "snmpget", name, "-On", ".1.3.6.1.2.1.1.1.0")[0] == {
        ".1.3.6.1.2.1.1.1.0": 'STRING: "Ferrule security gateway"'
    }
    if name == BOARD:
        assert values["ferruleRuleHits.1"] == "Counter64: 1"
        readable = (
            MIB.read_text().partition("OBJECTS {")[2].partition("}")[0].replace(",", " ").split()
        )
        assert {key.partition(".")[0] for key in values} == set(readable)


def test_snmp_cannot_write_and_ignores_a_wrong_community(lab):
    assert "notWritable" in snmp(lab, "snmpset", DAEMON, ".1.3.6.1.2.1.1.5.0", "s", "x")[1]
    for program, *rest in (["snmpget"], ["snmpset", "s", "x"]):
        _, errors = snmp(
            lab, program, DAEMON, ".1.3.6.1.2.1.1.5.0", *rest, community="watc", timeout="0.3"
        )
        assert "No Response" in errors
    assert lab.remote_status(DAEMON)["management"]["stranger"] == 4


@pytest.mark.full
def test_rsyslogd_reads_the_events_those_from_before_it_was_named_included(lab):
    folder = lab.site.folder.parent
    (folder / "rsyslog.conf").write_text(RSYSLOG.format(folder=folder))
    lab.start(OPEN, "rsyslogd", "-n", "-f", folder / "rsyslog.conf", "-i", folder / "rsyslog.pid")
    lab.until(lambda: ":158A " in lab.run(OPEN, "cat", "/proc/net/udp"), "rsyslogd's socket")
    for name in lab.site.ips:
        lab.site.set(name, f'syslog = "{DESK_IP}:5514"')
        lab.remote("apply", name, "--yes")
    log = folder / "syslog"
    lab.until(lambda: log.exists() and log.read_text().count("CONFIRMED") == 2, "both to log it")
    rows = [line.split("|") for line in log.read_text().splitlines()]
    assert {(*row[:2], row[4], row[5]) for row in rows} == {
        ("1", "local0", host, "ferrule") for host in ("zelle-__", DAEMON)
    }
    for name, ip in lab.site.ips.items():
        events = [json.loads(line) for line in lab.remote("log", name, "--json").splitlines()]
        received = [row for row in rows if row[3] == ip]
        assert [(row[6], row[2], row[8].removeprefix("\ufeff")) for row in received] == [
            (event["event"], event["severity"], event["text"]) for event in events
        ]
        assert received[0][7].startswith('[meta sequenceId="1" sysUpTime="')
        assert {"START", "LINK_UP", "PEER_UP", "APPLIED"} <= {row[6] for row in received}
    assert any(row[6:9:2] == ["POLICY", "frames that a rule dropped: 1"] for row in rows)


def test_prometheus_parses_the_metrics_printed_and_served(lab):
    server = lab.start(
        OPEN,
        COMMAND,
        "metrics",
        lab.site.folder,
        "--listen",
        "0",
        "--timeout",
        "30",
        stderr=subprocess.PIPE,
    )
    url = server.stderr.readline().split()[1]
    assert url.startswith("http://127.0.0.1:")
    fetch = """
import sys, urllib.request as r
print(r.build_opener(r.ProxyHandler({})).open(sys.argv[1]).read().decode())
"""
    status = lab.remote_status(BOARD)
    peer_counts = {key for key, value in status["peers"][0].items() if type(value) is int}
    for text in (
        lab.ferrule("metrics", lab.site.folder),
        lab.run(OPEN, sys.executable, "-c", fetch, url),
    ):
        samples = {
            (sample.name, *sorted(sample.labels.values())): sample.value
            for family in text_string_to_metric_families(text)
            for sample in family.samples
        }
        assert samples["ferrule_up", BOARD] == samples["ferrule_up", DAEMON] == 1
        assert samples["ferrule_peer_secured", DAEMON, BOARD] == 1
        assert samples["ferrule_rule_hits_total", "drop", "no-tests", BOARD] == 1
        assert samples["ferrule_dropped_frames_total", "policy", BOARD] == 1
        for count in status["counts"]:
            assert ("ferrule_counted_frames_total", count, BOARD) in samples
        for count in peer_counts - {"sent", "received"}:
            assert (f"ferrule_peer_{count}_total", DAEMON, BOARD) in samples


@pytest.mark.parametrize("name", [BOARD, DAEMON])
@pytest.mark.full
def test_an_address_from_dnsmasq(lab, name):
    folder, ip = lab.site.folder.parent, f"192.168.0.{150 + len(name)}"
    options = ["--no-daemon", "--conf-file=/dev/null", "--port=0", "--no-ping", "--log-facility=-"]
    leases = folder / f"{name}.leases"
    server = lab.start(
        OPEN,
        "dnsmasq",
        *options,
        f"--dhcp-range={ip},{ip}",
        f"--dhcp-leasefile={leases}",
        stderr=subprocess.PIPE,
    )
    assert "started" in server.stderr.readline()
    lab.site.replace(name, f'"{lab.site.ips[name]}/24"', f'"dhcp"\nhost = "{ip}"')
    assert f"ipv4_address: {lab.site.ips[name]}/24 -> dhcp" in lab.remote("apply", name, "--yes")
    lab.site.ips[name] = ip
    assert lab.remote_status(name)["ipv4"] == ip
    assert leases.read_text().split()[2:4] == [ip, "*" if name == BOARD else name]
    server.terminate()
    server.wait()


@pytest.mark.full
def test_tshark_reads_all_of_it(lab, tmp_path):
    """What the tests above have put on the cable, and a little in case this one runs alone."""
    snmp(lab, "snmpget", BOARD, "ferruleKind.0")
    lab.remote_status(BOARD)
    lab.cable.collect()
    with RawPcapWriter(str(tmp_path / "cable.pcap"), linktype=1) as writer:
        for data in lab.cable.received + lab.cable.sent:
            writer.write(data)
    options = ["-X", f"lua_script:{paths.root() / 'host-tools/wireshark/ferrule.lua'}"]
    options += ["-d", "udp.port==5514,syslog", "-o", "udp.check_checksum:TRUE"]
    rows = tshark.fields(
        tmp_path / "cable.pcap",
        "_ws.col.Protocol",
        "ferrule.message",
        where="udp && !icmp",
        options=options,
    )
    assert {"SNMP", "Ferrule"} <= {row[0] for row in rows} <= {"SNMP", "Ferrule", "Syslog", "DHCP"}
    assert {row[1] for row in rows if row[0] == "Ferrule"} == set("123456")
    assert (
        tshark.fields(
            tmp_path / "cable.pcap",
            "frame.number",
            where=f"udp && ({tshark.BROKEN})",
            options=options,
        )
        == []
    )
