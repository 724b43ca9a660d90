"""One plan for a site: both ends or neither, removals first, and "applied" only if it is."""

import itertools
import json
import shutil
import signal
import sys
import time

import pytest

from ferrule.manage import target, trial
from tests.site import commands
from tests.site.plant import HUB, Plant
from tests.support.daemons import until

pytestmark = pytest.mark.usefixtures("namespaces")
AES, CHACHA = 'suites = ["aes128-gcm"]', 'suites = ["chacha20-poly1305"]'
HASTY = "--timeout", 1


def impatient():
    trial._PATIENCE_SECONDS = 2


@pytest.fixture(scope="module")
def plant(tmp_path_factory):
    with Plant(tmp_path_factory.mktemp("plant"), ["c1", "c2"]) as made:
        yield made


def test_one_file_takes_the_other_end_of_a_new_preshared_key_along(plant):
    commands.run("psk", plant.folder, HUB, "c1")
    plant.site.set("c1", "station_age = 77")
    assert "needs c1 too" in plant.apply(path=plant.site.file(HUB), status=2)
    plant.site.replace("c1", "station_age = 77", "")
    with plant.losing_nothing(["c1", "c2"]):
        said = plant.apply(path=plant.site.file(HUB))
    assert said.endswith("plc: applied\nc1: applied\n") and "stops" not in said
    plant.assert_in_step(HUB, "c1")


def test_a_link_that_cannot_get_new_keys_rolls_back_and_runs_on(plant, tmp_path):
    """The hub's file is alone, so only the trial can tell that the other end lacks its half."""
    desk = shutil.copytree(plant.folder, tmp_path / "desk")
    commands.run("psk", desk, HUB, "c1")
    (desk / "c1.toml").unlink()
    with plant.losing_nothing(["c1", "c2"]):
        said = plant.apply(path=desk / "plc.toml", status=1, prepare=impatient)
    assert "gets no new keys with c1" in said and "has rolled back" in said
    plant.assert_in_step(HUB, "c1")


def test_an_interrupted_trial_is_taken_over(plant):
    for name in (HUB, "c1", "c2"):
        plant.site.replace(name, AES, CHACHA)
    with plant.losing_nothing(["c1", "c2"]):
        for step in itertools.count(60, 4):
            plant.apply(hit=(step, signal.SIGKILL), status=-signal.SIGKILL)
            if plant.boxes[HUB].status()["trial"]:
                break
        assert "is taken over" in plant.apply()
    plant.assert_in_step(HUB, "c1", "c2")
    assert plant.peer(HUB, "c2")["suite"] == "chacha20-poly1305"


def test_the_old_syslog_server_hears_of_the_change_that_drops_it(plant):
    server, address = plant.listen(5514)
    plant.site.set("c1", f'syslog = "{address}:5514"')
    plant.apply()
    plant.site.replace("c1", f'syslog = "{address}:5514"', "monitor = true")
    plant.apply()
    server.settimeout(30)
    heard = ""
    while "MONITOR MODE" not in heard or heard.count("confirmed by admin") < 2:
        heard += server.recv(999).decode()
    plant.site.replace("c1", "monitor = true", "")
    plant.apply()


def test_rekey_and_log_take_a_folder(plant):
    assert plant.ferrule("rekey", plant.folder, "c2").said == "plc: c2: new keys\n"
    assert plant.ferrule("rekey", plant.folder).said.count("new keys") == 4
    events = list(map(json.loads, plant.ferrule("log", plant.folder, "--json").said.splitlines()))
    assert {event["gateway"] for event in events} == {HUB, "c1", "c2", ""}  # and the history
    assert [e["time"] for e in events] == sorted(e["time"] for e in events)


def test_the_recovery_key_replaces_a_lost_one(plant, tmp_path):
    """The steps of docs/operate.md."""
    recovery = shutil.move(plant.folder / "recovery.key", tmp_path)
    (plant.folder / "admin.key").unlink()
    assert "recovery key" in commands.run("admin", plant.folder, "admin", status=2).said
    plant.ferrule("rotate", plant.folder, "admin", "--key", recovery)
    plant.assert_in_step(HUB, "c1", "c2")


def test_a_removal_goes_ahead_while_a_change_for_a_silent_end_waits(plant):
    commands.run("psk", plant.folder, HUB, "c1")
    commands.run("remove", plant.folder, "c2")
    with plant.out_of_reach("c1"), plant.losing_nothing(["c1"]):
        said = plant.apply(*HASTY, status=1)
    assert "! traffic with c2 stops" in said and "! the link to c1 stays as it is" in said
    assert plant.peer(HUB, "c2") is None
    plant.restart(HUB)
    plant.await_link("c1")
    plant.apply()
    plant.assert_in_step(HUB, "c1")


def test_a_local_edit_keeps_what_came_over_the_network(plant):
    """The hub's own file still has c2, the first administrator's key, and the old suite."""
    box = plant.boxes[HUB]
    box.edit("station_age = 60")
    box.reload()
    for _ in range(2):
        assert plant.peer(HUB, "c2") is None
        assert (
            "- station_age: 60"
            in plant.ferrule("apply", plant.folder, status=1, prepare=decline).said
        )
        assert "removed over the network" in plant.apply(path=box.file, status=1)
        plant.restart(HUB)
    box.file.write_text(box.file.read_text().replace(AES, 'suites = ["aes256-gcm"]'))
    box.process.send_signal(signal.SIGHUP)
    box.await_log("disagree on peer c1: suites, peer c2")
    plant.restart(HUB)
    plant.await_link("c1")
    assert plant.peer(HUB, "c2") is None and "disagree" in box.status()["reload_error"]


def decline():

    sys.stdin = None


def test_replacing_the_key_of_a_local_gateway_is_applied(tmp_path):
    with Plant(tmp_path, ["c1"], local=True) as plant:
        commands.run("replace", plant.folder, "c1")
        assert (
            json.loads(plant.ferrule("status", plant.site.file("c1"), "--json").said)[
                "matches_file"
            ]
            is False
        )
        said = plant.apply()
        assert "~ its own key" in said and "! traffic with plc stops until" in said
        plant.assert_in_step(HUB, "c1")
        assert plant.peer(HUB, "c1")["state"] == "secured"


def test_silent_gateways_are_all_asked_before_any_is_given_up(ferrule, monkeypatch):
    ferrule("init", "site", HUB, *(f"c{number}" for number in range(20)))
    waiting = []

    def connect(file, *_):
        waiting.append(file)
        until(lambda: len(waiting) == 21, "all to be asked")
        time.sleep(0.01)
        raise target.Failure("no answer")

    monkeypatch.setattr(target, "connect", connect)
    assert ferrule("apply", "site", "--yes").err.count("no answer") == 21
