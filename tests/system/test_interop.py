"""A Linux gateway and an emulated STM32, live."""

import random
import sys

import pytest

from tests.support.command import ferrule
from tests.support.lab import BROADCAST, CYCLIC, Lab, Site, frame, station

# The board does AES on its CRYP unit, and ChaCha in software.
SUITES = ["aes128-gcm", "chacha20-poly1305", "aes256-gcm"]
HEADS = {
    "cyclic": CYCLIC,
    "alarm": bytes.fromhex("8100a000 8892 fe01"),
    "zero tag": bytes.fromhex("81000000 8892 fefd"),
    "untagged": bytes.fromhex("8892 8000"),
    "stacked tags": bytes.fromhex("88a80005 81006007 88b6"),
}
# Every length of a last block, and those around the point at which frames go in pieces.
SIZES = [*range(64, 81), 500, 1464, *range(1480, 1490), 1514]

TCP_SERVER = """
import hashlib, socket
with socket.create_server(("", 5000)) as server:
    print(flush=True)
    client, _ = server.accept()
    client.sendall(hashlib.sha256(client.makefile("rb").read()).digest())
"""
TCP_CLIENT = """
import hashlib, os, socket
data = os.urandom(100_000)
with socket.create_connection(("192.168.0.1", 5000), timeout=100) as client:
    client.sendall(data)
    client.shutdown(socket.SHUT_WR)
    assert client.recv(32) == hashlib.sha256(data).digest()
"""


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("interop"), "plc", "cell")
    site.replace("plc", '["aes128-gcm"]', str(SUITES))
    with Lab(site, "cell") as running:
        yield running


@pytest.fixture(autouse=True)
def fresh_taps(lab):
    yield
    lab.forget_taps()


def use(lab, suite):
    """SIGHUP flashes the board, if its configuration has changed."""
    file = lab.site.file("cell")
    (line,) = (line for line in file.read_text().splitlines() if line.startswith("suites"))
    lab.site.replace("cell", line, f'suites = ["{suite}"]')
    lab.reload()
    lab.await_log(f"cell: peer plc secured {suite}")
    lab.await_log(f"plc: peer cell secured {suite}")


@pytest.mark.full
def test_a_board_sees_its_cable_pulled(lab):
    ups = lab.log().count("cell: link plant up")
    lab.run("cell", "ip", "link", "set", "eth0", "down")
    lab.await_log("cell: link plant down")
    lab.run("cell", "ip", "link", "set", "eth0", "up")
    lab.await_log("cell: link plant up", ups + 1)


@pytest.mark.parametrize("suite", [*SUITES[:2], pytest.param(SUITES[2], marks=pytest.mark.full)])
def test_frames_cross_unchanged_both_ways(lab, suite):
    use(lab, suite)
    taps = [lab.tap("plc"), lab.tap("cell")]
    noise = random.Random(suite)
    for near, far in ((0, 1), (1, 0)):
        frames = [
            frame(to, station(near), noise.randbytes(1500), head)[:size]
            for to, head in [*((station(far), h) for h in HEADS.values()), (BROADCAST, CYCLIC)]
            for size in (SIZES if head == CYCLIC else [64, 1514])
        ]
        frames.append(frame(station(far), station(near), head=CYCLIC, size=1518))
        for data in frames:
            lab.carry(taps[near], taps[far], data)
        assert taps[far].received_from(station(near)) == frames


def test_status_asks_the_boards_console(lab):
    before = lab.board_status("cell").drops["unprotected"]
    lab.tap("@open").send(frame(BROADCAST, station(9)))
    lab.until(lambda: lab.board_status("cell").drops["unprotected"] == before + 1, "the drop")
    assert "status peer plc secured" in ferrule("status", lab.site.file("cell")).stdout
    assert "cell: status" not in lab.log()


def test_the_kernels_own_tcp_crosses_a_board(lab):
    """It would not with offloads on: checksums would be missing, and segments too long."""
    server = lab.start("cell", sys.executable, "-c", TCP_SERVER)
    assert server.stdout.readline() == "\n"
    lab.run("plc", sys.executable, "-c", TCP_CLIENT)


def test_a_bad_reload_leaves_a_board_running(lab):
    flashed = lab.log().count("flashed")
    lab.site.set("cell", "colour = 1")
    lab.reload()
    lab.await_log("cell: error: the reload failed")
    lab.site.replace("cell", "colour = 1\n", "")
    plc, cell = lab.tap("plc"), lab.tap("cell")
    lab.carry(plc, cell, frame(BROADCAST, station(0)))
    assert lab.log().count("flashed") == flashed
