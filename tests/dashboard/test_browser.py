"""The dashboard of a live lab, with a read-only key: over HTTP, and in Chromium."""

import json
import shutil
import sys
import threading

import pytest
from werkzeug.serving import make_server

from ferrule.dashboard import server
from ferrule.site import admins
from ferrule.testbed.network import OPEN, SWITCH
from tests.dashboard import visit
from tests.dashboard.test_page import MARKUP, hostile
from tests.support.command import COMMAND
from tests.support.lab import CYCLIC, frame, station
from tests.support.managed_lab import Cycles, Lab, Site

INTRUDER = station(0xBAD)
FETCH = """
import sys, time, urllib.request as r
while not all(word in (page := r.build_opener(r.ProxyHandler({})).open(sys.argv[1]).read().decode())
              for word in sys.argv[2:]):
    time.sleep(0.2)
print(page[:2000])
"""


@pytest.fixture(scope="module")
def lab(namespaces, tmp_path_factory):
    """The dashboard's folder has no private key but the read-only one."""
    site = Site(tmp_path_factory.mktemp("dashboard"), "plc", "cell1", "cell2")
    admins.add(site.folder, "noc", read_only=True)
    wall = site.folder.with_name("wall")
    wall.mkdir()
    for file in [*site.folder.glob("*.toml"), site.folder / "noc.key"]:
        shutil.copy(file, wall)
    with Lab(site) as running:
        process = running.start(OPEN, COMMAND, "dashboard", wall, "--listen", "0", stderr=-1)
        running.url = process.stderr.readline().split()[1]
        yield running


def test_it_listens_on_loopback_and_shows_what_the_gateways_say(lab):
    assert lab.url.startswith("http://127.0.0.1:")
    words = "2 of 2 links protected", "peer plc secured aes128-gcm", "started after the launch"
    assert "<h1>wall</h1>" in lab.run(OPEN, sys.executable, "-c", FETCH, lab.url, *words)


@pytest.mark.full
def test_a_pulled_cable_shows_within_3_s_and_recovers_and_an_intruder_is_found(lab):
    browser = lab.start(OPEN, sys.executable, visit.__file__, lab.url)

    def shows(selector, text, after=lambda: None):
        """The seconds from `after` until the open page has the text there."""
        print(json.dumps([selector, text]), file=browser.stdin, flush=True)
        began = after()
        return float(browser.stdout.readline()) - (began or 0)

    def plug(state):
        script = f"ip link set port2 {state} && date +%s.%N"
        return float(lab.run(SWITCH, "sh", "-c", script))

    with Cycles(lab, "plc", "cell1"):
        shows("#summary", "2 of 2 links protected")
        shows("#links", " ms")
    seconds = shows("[data-gateway=cell1]", "no answer", lambda: plug("down"))
    print(f"the pulled cable showed after {seconds:.2f} s")
    assert seconds < 3
    shows("#problems", "cell1 is down")
    shows("#summary", "2 of 2 links protected", lambda: plug("up"))
    shows("[data-gateway=cell1]", "linux")
    lab.tap(OPEN).send(frame(b"\xff" * 6, INTRUDER, head=CYCLIC))
    shows("#refusals", f"{INTRUDER.hex(':')} claimed")
    shows("#timeline", f"blocked cyclic frames from {INTRUDER.hex(':')}")


@pytest.mark.full
def test_markup_shows_as_text():
    taken = [None]
    app = server.create_app(MARKUP, lambda: taken[0], "127.0.0.1", "127.0.0.1")
    listening = make_server("127.0.0.1", 0, app, threaded=True)
    threading.Thread(target=listening.serve_forever, daemon=True).start()
    taken[0] = hostile()
    with visit.page(f"http://127.0.0.1:{listening.port}/") as page:
        taken[0].notes.append(f"later {MARKUP}")  # which comes through the script
        page.get_by_text("later <img").wait_for()
        assert page.locator("img").count() == 0 and page.inner_text("h1") == MARKUP
        for part in ("#links", "#refusals", "#timeline", "#line"):
            assert MARKUP in page.text_content(part)
        listening.shutdown()
        listening.server_close()
        page.get_by_text("The dashboard does not answer").wait_for()
