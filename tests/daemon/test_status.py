"""`ferrule status`, and the log."""

import json
import re
import signal
import stat

import pytest

from ferrule import paths
from ferrule.manage import status_socket, status_view
from ferrule.manage.status import HOST_WARNINGS
from ferrule.site import creation
from ferrule.testbed.raw_port import RawPort
from tests.support.command import ferrule
from tests.support.daemons import STATION, Box, frame, own_warnings, receive, until

DROPS = re.findall(r'X\(\w+, "(\w+)"\)', (paths.root() / "protocol/drop.h").read_text())


def shown(box):
    result = ferrule("status", box.file)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


def test_json_has_the_fields_that_scripts_rely_on(running):
    running.carry("a", [frame("a", n) for n in range(3)])
    running.carry("b", [frame("b")])
    report = json.loads(ferrule("status", "a.toml", "--json", cwd=running.folder).stdout)
    (peer,) = report["peers"]
    assert 0 <= peer.pop("key_age") <= report["uptime"] + 1
    assert peer == {
        "name": "b",
        "state": "secured",
        "in_clear": False,
        "suite": "aes128-gcm",
        "handshakes": 1,
        "sent": 3,
        "received": 1,
        "last_error": None,
        "worst_gap": None,
        "recent_gap": None,
    }
    assert list(report["drops"]) == DROPS
    assert sorted(report["stations"], key=lambda station: station["address"]) == [
        {"address": STATION["a"].hex(":"), "peer": None, "pinned": False},
        {"address": STATION["b"].hex(":"), "peer": "b", "pinned": False},
    ]
    assert (report["format"], report["name"], report["pid"]) == (1, "a", running.a.process.pid)
    assert report["network"] == {"interface": "net", "link": True}
    assert own_warnings(report) == []


def test_the_text_has_every_counter_and_fits_a_screen(running):
    text = shown(running.a)
    assert re.search(r"^b +secured +aes128-gcm +\d+ s ", text, re.MULTILINE)
    assert all(re.search(rf"\b{name} +\d", text) for name in DROPS)
    without_root = {f"WARNING: {each}" for each in HOST_WARNINGS.values()}
    lines = [line for line in text.splitlines() if line not in without_root]
    assert len(lines) <= 24 and max(map(len, lines)) <= 80


def test_only_the_owner_can_open_the_socket(running):
    (place,) = status_socket.folders(running.a.file)
    assert stat.S_IMODE(place.stat().st_mode) == 0o700
    assert stat.S_IMODE((place / "status").stat().st_mode) == 0o600


@pytest.mark.full
def test_a_long_read_only_folder_and_a_stale_socket(line, tmp_path):
    deep = tmp_path / ("long " * 40) / ("ä" * 100)
    creation.create(deep, "x", ["y"], mesh=False)
    deep.chmod(0o500)
    before = sorted(deep.iterdir())
    box = Box(line.a.space, deep / "x.toml", tmp_path / "x.log")
    line.callback(box.close)
    box.start()
    assert shown(box).startswith("x  ")
    assert sorted(deep.iterdir()) == before

    box.stop(signal.SIGKILL)
    box_gone = ferrule("status", box.file)
    assert box_gone.returncode == 1 and "`ferrule run` starts one" in box_gone.stderr
    until(lambda: "shut out" in box.log())
    box.start()
    assert len(status_socket.folders(box.file)) == 1
    assert shown(box).startswith("x  ")
    assert ferrule("status", deep / "z.toml").returncode == 2


def test_two_ends_with_no_suite_in_common_both_say_so(line):
    line.b.file.write_text(line.b.file.read_text().replace('"aes128-gcm"', '"aes256-gcm"'))
    line.a.launch()
    line.b.launch()
    for box in line.boxes.values():
        box.await_log("no common suite")
        assert re.search(r"down .*no common suite", shown(box))


def test_monitor_and_bypass_are_loud(line):
    line.a.edit(
        top="monitor = true",
        end='[[rule]]\nname = "no-arp"\naction = "drop"\nclass = "arp"\n'
        '[[rule]]\nname = "neighbours"\naction = "bypass"\nclass = "lldp"',
    )
    line.a.start()
    clear = [frame("b", 1), frame("b", 2), frame("b", 3, head=b"\x08\x06")]
    with RawPort("net", line.b.space) as cable:
        for data in clear:
            cable.send(data)
    assert receive(line.ports["a"], 3) == clear
    text = shown(line.a)
    assert "WARNING: MONITOR MODE is on for the gateway" in text
    assert "would have dropped 2 as unprotected and 1 by policy" in text
    assert "WARNING: BYPASS is on: frames pass IN CLEAR if they match neighbours" in text
    assert re.search(r"^no-arp +drop +1$", text, re.MULTILINE)
    line.a.await_log("warning: MONITOR MODE is on")
    line.a.await_log("warning: BYPASS is on")


@pytest.mark.full
def test_irt_and_mrp_are_explained(line):
    line.a.start()
    line.ports["a"].send(frame("a", head=bytes.fromhex("88920100")))
    line.ports["a"].send(frame("a", head=bytes.fromhex("88e3")))
    for words in ("use RT for the devices behind it", "needs ring = true"):
        line.a.await_log(words)
        assert words in shown(line.a)


def test_a_hub_of_256_fits_a_screen_and_names_the_peers_in_trouble(running, capsys):
    report = running.a.status()
    report["peers"] = [report["peers"][0] | {"name": f"cell{n}"} for n in range(256)]
    report["peers"][200] |= {"state": "down", "last_error": "no answer"}
    report["stations"] = [{"address": "", "peer": f"cell{n}", "pinned": False} for n in range(256)]
    status_view.show(report)
    text = capsys.readouterr().out
    assert re.search(r"^cell200 +down .* no answer$", text, re.MULTILINE)
    assert "255 of 256 peers are secured" in text and len(text.splitlines()) <= 24
