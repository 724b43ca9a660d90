"""Daemons that are built from the first release's source, beside today's, and their upgrade."""

import contextlib
import json
import os
import shutil
import sys
from functools import partial
from ipaddress import IPv4Interface

import pytest

from ferrule import make, paths
from ferrule.testbed import network, process
from ferrule.testbed.network import OPEN, Host
from ferrule.testbed.raw_port import RawPort
from tests.support.command import ferrule, run
from tests.support.daemons import Box, receive, until
from tests.support.lab import BROADCAST, CYCLIC, frame, station
from tests.support.managed_lab import Site

pytestmark = pytest.mark.full

RELEASE = "d5c7417"
NAMES = ["plc", "cell1", "cell2"]
PORTS = "--plant", network.PLANT, "--network", network.NETWORK


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """The environment in which `ferrule run` is the first release's."""
    top = tmp_path_factory.mktemp("released")
    run("git", "archive", "-o", top / "source.tar", RELEASE, cwd=paths.root(), check=True)
    run("tar", "-xf", "source.tar", cwd=top, check=True)
    (top / ".deps").symlink_to(paths.root() / ".deps")
    source = {"PYTHONPATH": str(top / "host-tools"), "DAEMON_BUILD": str(top / "build/linux")}
    settings = "FERRULE_SET_UP=1", f"PYTHON={sys.executable}", "DAEMON_BUILD=build/linux"
    built = run("make", "-j2", "daemon", *settings, cwd=top, env=make.environment() | source)
    assert built.returncode == 0, built.stderr
    return source


@contextlib.contextmanager
def mixed_site(site, released, old):
    folder = site.folder.parent
    hosts = {
        name: Host(station(index).hex(":"), IPv4Interface(f"192.168.0.{index + 1}/24"))
        for index, name in enumerate([*NAMES, OPEN])
    }
    with contextlib.ExitStack() as stack:
        net = network.build(hosts, stack)
        boxes = {name: Box(net.boxes[name], site.file(name), folder / name) for name in NAMES}
        for name, box in boxes.items():
            stack.callback(box.close)
            box.start(ports=PORTS, environment=released if name in old else {})
            assert ("key_id" in box.status()) == (name not in old)
        await_secured(boxes)
        ports = {name: stack.enter_context(RawPort("eth0", net.places[name])) for name in NAMES}
        yield boxes, ports, net.places[OPEN].enter


def await_secured(boxes):
    for box in boxes.values():
        until(lambda b=box: all(peer["state"] == "secured" for peer in b.status()["peers"]))


def assert_carries(ports):
    for number, cell in enumerate(NAMES[1:], 1):
        for size in (64, 1464, 1480, 1514):
            up = frame(station(0), station(number), head=CYCLIC, size=size)
            down = frame(station(number), station(0), head=CYCLIC, size=size)
            for sender, receiver, data in ((cell, "plc", up), ("plc", cell, down)):
                ports[sender].send(data)
                assert receive(ports[receiver], 1) == [data]
    ports["plc"].send(everyone := frame(BROADCAST, station(0)))
    assert [receive(ports[cell], 1) for cell in NAMES[1:]] == [[everyone]] * 2


@pytest.mark.parametrize("old", [["plc", "cell2"], ["cell1"]], ids=["old hub", "new hub"])
def test_a_mixed_site_carries_traffic_and_is_managed(released, tmp_path, old):
    site = Site(tmp_path, *NAMES)
    with mixed_site(site, released, old) as (_, ports, desk):
        at_desk = partial(ferrule, preexec_fn=desk)
        assert_carries(ports)
        for name in NAMES:
            site.replace(name, '["aes128-gcm"]', '["aes256-gcm"]')
        for command in (["apply", site.folder, "--yes"], ["status", site.folder]):
            done = at_desk(*command)
            assert done.returncode == 0, done.stdout + done.stderr
        assert_carries(ports)

        site.set(old[0], "vlan = 100")
        done = at_desk("apply", site.folder, "--yes")
        assert done.returncode == 1
        assert f"{old[0]} runs the first release, which lacks vlan = 100" in done.stderr
        site.replace(old[0], "\nvlan = 100", "")
        site.append(old[0], '[[rule]]\nname = "r"\naction = "drop"\nclass = "rpc-write"')
        assert "lacks the class rpc-write" in at_desk("apply", site.folder, "--yes").stderr
        assert_carries(ports)


def test_a_site_is_upgraded_one_gateway_at_a_time_as_the_changelog_says(released, tmp_path):
    """The first release makes the site, and changes it over the network before."""

    def succeeds(*words, old=False, **options):
        environment = os.environ | released if old else os.environ
        program = sys.executable, "-P", *process.RUN[:2]
        done = run(*program, *words, env=environment, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    site = Site(tmp_path, *NAMES)
    shutil.rmtree(site.folder)
    succeeds("init", site.folder, *NAMES, old=True)
    for name, ip in site.ips.items():
        site.set(name, f'ipv4_address = "{ip}/24"')
    succeeds("psk", site.folder, "plc", "cell1", old=True)
    with mixed_site(site, released, NAMES) as (boxes, ports, enter):
        at_desk = partial(succeeds, preexec_fn=enter)
        desk = shutil.copytree(site.folder, tmp_path / "desk")
        for file in desk.glob("*.toml"):
            file.write_text(file.read_text().replace('["aes128-gcm"]', '["aes256-gcm"]'))
        at_desk("apply", desk, "--yes", old=True)
        at_desk("rotate", desk, "cell2", old=True)

        at_desk("check", desk)
        for done, name in enumerate(["cell1", "cell2", "plc"], 1):
            assert boxes[name].stop() == 0
            boxes[name].start(ports=PORTS)
            await_secured(boxes)
            assert_carries(ports)
            statuses = json.loads(at_desk("status", desk, "--json"))["gateways"].values()
            assert all(each["matches_file"] and not each["problems"] for each in statuses)
            assert sum(each["version"] != "0.1.0" for each in statuses) == done
            assert at_desk("status", desk, old=True).count(" ok") == len(NAMES)

        at_desk("admin", desk, "recovery")
        at_desk("apply", desk, "--yes")
        assert "admin added administrator recovery" in at_desk("log", desk)
        assert_carries(ports)
