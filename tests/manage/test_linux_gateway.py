"""The same commands for a Linux gateway: through its local socket, and over the network."""

import json
import shutil
import signal
import subprocess
import sys
import time

import pytest

from ferrule.config import keys, toml_reader
from ferrule.daemon import state
from ferrule.testbed.network import OPEN, SWITCH
from tests.support.command import COMMAND, ferrule
from tests.support.daemons import shell, until
from tests.support.managed_lab import Cycles, Lab, Site

pytestmark = pytest.mark.usefixtures("namespaces")
AES, CHACHA = 'suites = ["aes128-gcm"]', 'suites = ["chacha20-poly1305"]'


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    with Lab(Site(tmp_path_factory.mktemp("linux"), "plc", "cell1", "cell2")) as running:
        yield running


def test_without_an_address_all_goes_through_the_local_socket(line):
    line.start()
    for box in line.boxes.values():
        box.file.write_text(box.file.read_text().replace(AES, CHACHA))
    assert json.loads(ferrule("status", line.a.file, "--json").stdout)["matches_file"] is False
    declined = ferrule("apply", line.a.file, input="")
    assert (declined.returncode, line.a.status()["reloads"]) == (1, 0)
    assert (
        "suites: aes128-gcm -> chacha20-poly1305" in declined.stdout and "--yes" in declined.stderr
    )
    assert ferrule("apply", line.folder, "--yes").returncode == 0
    until(lambda: line.a.status()["peers"][0]["suite"] == "chacha20-poly1305")
    assert "already" in ferrule("apply", line.a.file).stdout

    assert ferrule("rekey", line.a.file, "b").stdout == "b: new keys\n"
    assert "has no peer c" in ferrule("rekey", line.a.file, "c").stderr
    old_key = (line.folder / "a.key").read_text()
    assert ferrule("rotate", line.folder, "a").returncode == 0
    assert (line.folder / "retired/a-1/a.key").read_text() == old_key
    assert "next_public_key" not in line.a.file.read_text() + line.b.file.read_text()
    assert ferrule("reboot", line.a.file).stdout == "a: restarted\n"
    line.await_secured()
    until(lambda: line.b.status()["peers"][0]["key_age"] <= line.a.status()["uptime"] + 0.5)
    line.assert_carries()
    events = [json.loads(x) for x in ferrule("log", line.a.file, "--json").stdout.splitlines()]
    starts = [event["text"].partition(",")[0] for event in events if "started" in event["text"]]
    assert starts == [
        "started after the launch of its daemon",
        "started after a request to restart",
    ]


@pytest.mark.full
def test_rotations_and_other_peers_changes_lose_no_frame(lab):
    site = lab.site
    old = keys.to_pem(keys.load(site.folder / "admin.key"))
    with Cycles(lab, "plc", "cell1"):
        lab.ferrule("rotate", site.folder, "plc")
        lab.ferrule("rotate", site.folder, "admin")
        lab.remote("rekey", "cell1")
        site.set_for_peer("plc", "cell2", 'stations = ["02:00:00:00:07:07"]')
        assert "+ peer cell2: stations: +02:00:00:00:07:07" in lab.remote("apply", "plc", "--yes")
    retired = site.folder / "retired/admin-1/admin.key"
    assert retired.read_bytes() == old
    before = lab.remote_status("cell2")["management"]["stranger"]
    lab.remote("status", "cell2", "--key", retired, "--timeout", 1, status=1, patient=False)
    assert lab.remote_status("cell2")["management"]["stranger"] > before


@pytest.mark.full
def test_a_read_only_key_needs_only_the_toml_files_and_changes_nothing(lab, tmp_path):
    lab.ferrule("admin", lab.site.folder, "noc", "--read-only")
    lab.ferrule("apply", lab.site.folder, "--yes")
    for path in [*lab.site.folder.glob("*.toml"), lab.site.folder / "noc.key"]:
        shutil.copy(path, tmp_path)
    report = json.loads(lab.ferrule("status", tmp_path, "--json"))
    assert {name: each["problems"] for name, each in report["gateways"].items()} == {
        name: [] for name in lab.site.ips
    }
    assert "peer plc secured" in lab.ferrule("log", tmp_path / "cell1.toml")
    for command in ("rekey", "reboot"):
        said = lab.ferrule(command, tmp_path / "cell1.toml", status=1)
        assert said == "error: cell1 refuses: this key is read-only\n"
    assert lab.remote_status("cell1")["management"]["forbidden"] == 2


@pytest.mark.full
def test_commands_survive_a_network_that_loses_and_doubles_datagrams(lab):
    """The desk's own socket does it, since the kernel here has no netem."""
    program = """
import itertools, socket, sys
from ferrule.cli import main
turns = itertools.count()
class Lossy(socket.socket):
    def send(self, data):
        for _ in range([1, 0, 2, 1, 3][next(turns) % 5]):
            super().send(data)
    def recv(self, size):
        data = super().recv(size)
        return data if next(turns) % 7 else b""
socket.socket = Lossy
main()
"""
    lab.site.set("cell2", "rekey_seconds = 1234")
    arguments = [
        "apply",
        lab.site.file("cell2"),
        "-y",
        "--host",
        lab.site.ips["cell2"],
        "--timeout",
        "30",
    ]
    assert lab.run(OPEN, sys.executable, "-c", program, *arguments).endswith("cell2: applied\n")
    status = lab.remote_status("cell2")
    assert status["matches_file"] and status["management"]["replayed"] > 0
    assert lab.remote("log", "cell2").count("confirmed by admin") == 1


@pytest.mark.full
def test_a_gateway_that_does_not_answer_is_given_up_with_a_hint(lab):
    said = lab.ferrule(
        "status", lab.site.file("plc"), "--host", "192.168.0.77", status=1, patient=False
    )
    assert said.startswith("error: no answer from plc at 192.168.0.77 in 3 s") and "--host" in said


@pytest.mark.full
def test_a_change_that_would_lock_its_author_out_is_refused_beforehand(lab):
    text = lab.site.file("cell2").read_text()
    for line, reason in (
        ("ipv4_address =", "has no ipv4_address"),
        ("admin_keys.", "does not list this key"),
    ):
        lab.site.replace("cell2", f"\n{line}", f"\n# {line}")
        key = lab.site.folder / "admin.key"
        assert reason in lab.remote("apply", "cell2", "--yes", "--key", key, status=2)
        lab.site.file("cell2").write_text(text)
    assert lab.remote_status("cell2")["matches_file"]


@pytest.mark.full
def test_an_address_moves_and_a_watch_follows_a_pulled_cable(lab):
    old = lab.site.ips["cell2"]
    lab.site.replace("cell2", old, "192.168.0.130")
    lab.remote("apply", "cell2", "--yes")
    lab.site.ips["cell2"] = "192.168.0.130"
    assert lab.remote_status("cell2")["ipv4"] == "192.168.0.130"

    watch = lab.start(OPEN, COMMAND, "status", lab.site.folder, "--watch", "--json")
    assert json.loads(watch.stdout.readline())["gateways"]["cell2"]["problems"] == []
    lab.run(SWITCH, "ip", "link", "set", "port3", "down")
    deadline = time.monotonic() + 60
    while len(problems := json.loads(watch.stdout.readline())["gateways"]["cell2"]["problems"]) < 2:
        assert time.monotonic() < deadline
    assert problems[0].startswith("the network link is down: check the cable")
    assert problems[1] == "plc is down: our network link is down"
    lab.run(SWITCH, "ip", "link", "set", "port3", "up")


class Box:
    """Gateway `a` of a line, with its own copy of its files, and a desk in `b`'s place."""

    def __init__(self, line, tmp_path):
        self.line, self.desk = line, shutil.copytree(line.folder, tmp_path / "desk")
        self.environment = {"STATE_DIRECTORY": str(tmp_path / "state")}
        self.file = self.desk / "a.toml"

    def ferrule(self, *arguments):
        command = [COMMAND, *map(str, arguments), "--timeout", "30"]
        process = self.line.b.space.popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        said = process.communicate(timeout=120)[0]
        assert process.returncode == 0, said
        return said

    def restart(self, how=signal.SIGTERM):
        if self.line.a.process:
            self.line.a.stop(how)
        self.line.a.start(environment=self.environment)
        return json.loads(self.ferrule("status", self.file, "--json"))


@pytest.mark.full
def test_what_came_over_the_network_outlasts_a_restart_and_an_edit(line, tmp_path, monkeypatch):
    line.a.edit('ipv4_address = "192.0.2.1/24"')
    assert ferrule("remove", line.folder, "b").returncode == 0
    shell(line.b.space, "ip address add 192.0.2.9/24 dev net")
    box = Box(line, tmp_path)
    monkeypatch.setenv("STATE_DIRECTORY", box.environment["STATE_DIRECTORY"])
    kept = state.path_of(line.a.file)
    assert box.restart()["matches_file"] and not kept.exists()

    box.file.write_text(f"rekey_seconds = 77\n{box.file.read_text()}")
    box.ferrule("apply", box.file, "--yes")
    box.ferrule("rotate", box.desk, "a")
    assert toml_reader.read(box.file).key is None and kept.stat().st_mode & 0o777 == 0o600
    assert box.restart()["matches_file"]
    assert line.a.status()["state_file"] == str(kept) and "applied over the network" in line.a.log()

    line.a.edit("station_age = 55")  # rekey_seconds and the rotated key stay
    line.a.reload()
    assert box.restart()["matches_file"] is False
    assert box.ferrule("apply", box.file, "--yes").startswith("a:\n  - station_age: 55\n")

    line.a.stop()
    kept.write_text(kept.read_text().replace('"slot": "R', '"slot": "S'))
    status, message = line.a.refusal(environment=box.environment)
    assert status == 2 and str(kept) in message and "damaged" in message
