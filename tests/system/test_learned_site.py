"""A site that was learned from cyclic frames alone, with a real controller and a laptop."""

import json
import select
import sys
from pathlib import Path

import pytest

from ferrule import paths
from tests.support import lines, profinet
from tests.support.command import ferrule
from tests.support.lab import Site, frame, station
from tests.support.managed_lab import Lab

HERE = Path(__file__).parent
NAME, IP = "conveyor-drive-7", "192.168.0.77"
PLC, OLD, NEW = lines.CONTROLLER, lines.device(0), bytes.fromhex("02000002beef")
LAPTOP, STRANGER = station(40), station(41)


def learned(folder):
    capture = lines.write(folder / "cyclic.pcap", lines.Line(64, 16_000).timed(1))
    cells = f"--cell=plc={PLC.hex(':')}", f"--cell=cell={OLD.hex(':')}"
    site = folder / "site"
    ferrule("learn", site, capture, *cells, "--ip=192.168.0.101/24", check=True)
    ferrule("add", site, "laptop", "--peer=cell", "--read-only", check=True)
    return Site.existing(site)


def answer(lab, process):
    lab.until(lambda: select.select([process.stdout], [], [], 0)[0], "a line")
    return process.stdout.readline()


def start_device(lab, stack):
    """Ours is new from the factory. The other stack can take neither a name nor an address."""
    if stack == "own":
        device = lab.start("cell", sys.executable, HERE / "device.py")
    else:
        lab.run("cell", "ip", "address", "replace", f"{IP}/24", "dev", "eth0")
        device = lab.start("cell", paths.root() / "build/pnio/debug/pnio-device", NAME, IP)
    assert answer(lab, device) == "ready\n"
    return device


def hold_io(lab, stack, plc, meanwhile=lambda: None):
    controller = lab.start("plc", sys.executable, HERE / "controller.py", NAME, IP, stack)
    assert json.loads(answer(lab, controller))["named"] == [NAME, IP]
    count = len(plc.received)
    meanwhile()
    lab.until(lambda: len(plc.received) > count + 30, "cyclic IO")
    controller.stdin.close()
    assert json.loads(answer(lab, controller)) == {"states": ["STARTING", "RUNNING"], "faults": 0}
    lab.until(lambda: controller.poll() is not None, "the release")


@pytest.mark.parametrize("stack", ["own", "pnio"])
@pytest.mark.full
def test_a_cold_start_and_a_replaced_device(tmp_path, stack):
    def read_from_the_laptop():
        if stack == "pnio":
            result = lab.run("laptop", sys.executable, HERE / "controller.py", NAME, "read")
            assert json.loads(result) == {"serial": "PNIO-010000"}

    with Lab(learned(tmp_path)) as lab:
        plc, cell = lab.tap("plc"), lab.tap("cell")
        device = start_device(lab, stack)
        hold_io(lab, stack, plc, read_from_the_laptop)
        device.stdin.close()
        lab.until(lambda: device.poll() is not None, "the old device's end")

        lab.run(
            "cell", "sh", "-c", f"ip address flush eth0; ip link set eth0 address {NEW.hex(':')}"
        )
        lab.run("plc", "ip", "neighbour", "flush", "all")
        start_device(lab, stack)
        plc.send(profinet.identify(PLC))
        lab.until(lambda: lab.status("plc")["drops"]["station_conflict"], "the new one's refusal")
        assert not plc.received_from(NEW)
        said = lab.ferrule("pin", "site", "cell", "--replace", OLD.hex(":"), answer="y\n")
        assert f"- {OLD.hex(':')}\n+ {NEW.hex(':')}\n" in said and "plc: applied" in said
        hold_io(lab, stack, plc)
        assert plc.received_from(NEW)
        # The kernel answers a datagram for a closed socket by ICMP, which no connection needs.
        asked = [data for data in plc.sent if data[12:14] + data[23:24] != b"\x08\x00\x01"]
        lab.until(lambda: set(asked) <= set(cell.received), "all else that the controller sent")


@pytest.mark.full
@pytest.mark.parametrize("boards", [[], ["cell"]], ids=["linux", "stm32"])
def test_what_a_stranger_the_controller_and_a_laptop_may_do(tmp_path, boards):
    def call(operation, body):
        return profinet.over_ip(OLD, LAPTOP, profinet.rpc(operation, body))[0]

    def is_delivered(sender, data):
        """Frames of one sender keep their order, so the second shows that the first is judged."""
        count = cell.received.count(data)
        sender.send(data)
        lab.carry(sender, cell, profinet.identify(LAPTOP if sender is laptop else PLC))
        return cell.received.count(data) > count

    def maintenance():
        status = json.loads(lab.ferrule("status", "site/cell.toml", "--json"))
        return next(r for r in status["rules"] if "open_for" in r)["open_for"], status["warnings"]

    write = call(profinet.WRITE, profinet.write(0xAFF1))
    with Lab(learned(tmp_path), *boards) as lab:
        plc, cell, laptop, outside = map(lab.tap, ("plc", "cell", "laptop", "@open"))
        outside.send(frame(OLD, STRANGER, b"in clear"))
        assert not is_delivered(plc, profinet.set_name(OLD, STRANGER, b"beside the controller"))
        assert not is_delivered(plc, profinet.reset(OLD, PLC))
        assert is_delivered(plc, profinet.set_name(OLD, PLC, b"drive"))
        assert not cell.received_from(STRANGER)

        assert is_delivered(laptop, call(profinet.READ_IMPLICIT, profinet.read(0xAFF0)))
        assert not is_delivered(laptop, write)
        assert not is_delivered(laptop, profinet.set_name(OLD, LAPTOP, b"other"))

        opening = "open", "site/cell.toml", "laptop-maintenance", "--for"
        assert "did you mean" in lab.ferrule(*opening[:2], "laptop-reads", "--for=1h", status=2)
        lab.ferrule(*opening, "1h")
        seconds, warnings = maintenance()
        assert 3500 < seconds <= 3601 and any("laptop-maintenance is OPEN" in w for w in warnings)
        assert is_delivered(laptop, write)
        assert not is_delivered(laptop, profinet.reset(OLD, LAPTOP))
        lab.ferrule(*opening, "1s")
        lab.await_log("cell: no rule is open any more")
        assert not is_delivered(laptop, write)

        lab.ferrule(*opening, "1h")
        assert "the rule laptop-maintenance was opened by" in lab.ferrule("log", "site/cell.toml")
        lab.ferrule("reboot", "site/cell.toml")
        assert maintenance()[0] == 0
