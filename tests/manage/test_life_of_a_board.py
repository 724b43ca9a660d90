"""From blank to changed, and a swap for a spare, through the command line in a live lab."""

import json
import re

import pytest

from ferrule import paths
from tests.support import markdown
from tests.support.lab import SECURED
from tests.support.managed_lab import Cycles, Lab, Site

pytestmark = pytest.mark.usefixtures("namespaces")
AES, CHACHA = 'suites = ["aes128-gcm"]', 'suites = ["chacha20-poly1305"]'


@pytest.mark.full
def test_a_blank_board_is_enrolled_changed_under_traffic_and_power_cycled(tmp_path):
    site = Site(tmp_path, "plc", "cell1")
    with Lab(site, blanks=["cell1"]) as lab:
        said = lab.ferrule("enroll", site.file("cell1"), "--port", lab.serial_port("cell1"))
        assert said.endswith("flash again: plc\n") and not (site.folder / "cell1.key").exists()
        assert "~ peer cell1: public_key: B" in lab.ferrule("apply", site.file("plc"), "--yes")
        lab.await_log(SECURED)

        with Cycles(lab, "plc", "cell1") as cycles:
            for name in ("cell1", "plc"):
                site.replace(name, AES, CHACHA)
            said = lab.ferrule("apply", site.folder, answer="y\n")
            assert "~ peer plc: suites: aes128-gcm -> chacha20-poly1305\n" in said
            assert said.endswith("cell1: applied\nplc: applied\n")
            for name in ("cell1", "plc"):
                lab.until(
                    lambda n=name: re.search(f"{n}: peer .* chacha20", lab.log()), "the suite"
                )
            lab.ferrule("rotate", site.folder, "cell1")
        print(f"{sum(map(len, cycles.sent))} cyclic frames, none lost")

        lab.ferrule("lab", site.folder, "--power-cycle", "cell1")
        lab.await_log("cell1: peer plc secured chacha20-poly1305", 2)
        status = json.loads(lab.ferrule("status", site.file("cell1"), "--json"))
        assert (status["kind"], status["matches_file"], status["problems"]) == ("stm32", True, [])
        assert status["peers"][0]["suite"] == "chacha20-poly1305"
        assert "started after power-on" in lab.ferrule("log", site.file("cell1"))
        lab.until(lambda: lab.peer("plc", "cell1")["state"] == "secured", "the hub")
        with Cycles(lab, "plc", "cell1") as cycles:
            lab.until(lambda: len(cycles.sent[0]) > 200, "some cycles")

        refusal = lab.ferrule(
            "enroll", site.file("cell1"), "--port", lab.serial_port("cell1"), status=1
        )
        assert "already has a configuration; to erase it, hold its blue button" in refusal


@pytest.mark.full
def test_the_manuals_swap_of_a_dead_gateway_costs_the_other_cell_no_frame(tmp_path, monkeypatch):
    """The spare is the lab's blank board. The dead gateway, whose key the hub lists, is nowhere."""
    site = Site(tmp_path, "plc", "cell1", "cell2")
    assert site.folder.name == "site"
    (tmp_path / "openocd").write_text("#!/bin/sh\ntest -s ferrule.hex\n")  # the lab has flashed it
    (tmp_path / "openocd").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    with Lab(site, blanks=["cell1"]) as lab:
        lab.ferrule("psk", site.folder, "plc", "cell1")
        lab.reload()
        old_secret = (site.folder / "cell1+plc.psk").read_text()
        lab.await_log("cell2: peer plc secured")
        lab.await_log("plc: warning: peer cell1: no answer")
        port = lab.serial_port("cell1")
        steps = markdown.commands(paths.root() / "docs/operate.md", "Swapping a dead gateway")
        assert [step[1] for step in steps] == ["flash", "enroll", "apply", "status"]
        with Cycles(lab, "plc", "cell2", period=0.002):
            for _, *words in steps:
                if words[0] == "status":
                    lab.await_log(SECURED)
                said = lab.ferrule(
                    *(port if w == "/dev/ttyACM0" else w for w in words), answer="y\n"
                )
        table = said.partition("\nRecent refusals")[0]
        assert [line.split()[-1] for line in table.splitlines()] == ["state", "ok", "ok", "ok"]
        assert lab.peer("plc", "cell2")["handshakes"] == 1
        assert (site.folder / "cell1+plc.psk").read_text() != old_secret
        with Cycles(lab, "plc", "cell1") as cycles:
            lab.until(lambda: len(cycles.sent[0]) > 200, "some cycles")
