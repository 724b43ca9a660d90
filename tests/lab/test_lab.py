"""The life of `ferrule lab`: starting, entering, reloading, and leaving nothing behind."""

import contextlib
import os
import pty
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from ferrule.config import keys
from ferrule.daemon import kernel
from ferrule.manage import status_socket
from tests.support.command import COMMAND, ferrule
from tests.support.daemons import alive, become_ordinary_user, children, until
from tests.support.lab import PATIENCE, SECURED, Lab, Site, frame, station

# The kernel of the far namespace refuses the connection, which takes frames both ways.
KNOCK = """
import errno, socket, sys
assert socket.socket().connect_ex((sys.argv[1], 9)) == errno.ECONNREFUSED
"""


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path, "plc", "cell")


def descendants(pid):
    return [found for child in children(pid) for found in (child, *descendants(child))]


def sockets(site):
    files = [*site.folder.glob("*.toml"), site.folder / ".lab"]
    return [folder for file in files for folder in status_socket.folders(file)]


def assert_all_gone(site, processes):
    """A namespace ends with its last process."""
    until(lambda: not any(map(alive, processes)), "the lab's processes to end")
    assert sockets(site) == []


def address_of(lab, name):
    return re.search(rf"^{name} .* eth0 +([\d.]+)/", lab.log(), re.MULTILINE)[1]


def knock(lab, source, target, **options):
    lab.run(source, sys.executable, "-c", KNOCK, address_of(lab, target), **options)


@pytest.mark.full
def test_two_labs_with_long_names_carry_ip_through_their_gateways(tmp_path):
    names = ["the-controller-of-line-one", "the-controller-of-line-two"]
    sites = [Site(tmp_path / folder, *names) for folder in ("one", "two")]
    with Lab(sites[0]) as one, Lab(sites[1]) as two:
        for lab in (one, two):
            assert lab.peer(*names)["received"] == 0
            knock(lab, *names)
            assert lab.peer(*names)["received"] >= 2
        assert one.run(names[0], "ls", "/sys/class/net").split() == ["eth0", "lo"]

        second = ferrule("lab", sites[0].folder)
        assert second.returncode == 1 and "already running" in second.stderr
        for words, complaint in (
            (["x"], f"choose one of @switch, {names[0]}"),
            ([names[0], "no-such-program"], "cannot run no-such-program"),
        ):
            result = ferrule("lab", sites[0].folder, "--enter", *words)
            assert result.returncode == 2 and complaint in result.stderr
        shell = ferrule("lab", sites[0].folder, "--enter", "@open", input="exit 7")
        assert shell.returncode == 7


def test_an_ordinary_user_can_start_and_enter_it(site):
    with Lab(site, prepare=become_ordinary_user) as lab:

        def become_the_same_user():
            kernel.setns(os.open(f"/proc/{lab.process.pid}/ns/user", os.O_RDONLY))

        assert "CapEff:\t0000000000000000" in Path(f"/proc/{lab.process.pid}/status").read_text()
        knock(lab, "plc", "cell", preexec_fn=become_the_same_user)


def test_without_namespaces_there_is_one_clear_error(site):
    def forbid():
        become_ordinary_user()
        Path("/proc/sys/user/max_user_namespaces").write_text("0")

    result = ferrule("lab", site.folder, preexec_fn=forbid)
    (line,) = result.stderr.splitlines()
    assert result.returncode == 1 and "run as root, or allow user namespaces" in line
    assert sockets(site) == []


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL], ids=lambda n: n.name)
def test_a_signal_leaves_nothing(site, number):
    with Lab(site) as lab:
        processes = descendants(lab.process.pid)
        assert len(processes) >= 6 and len(sockets(site)) == 3
        os.killpg(lab.process.pid, number)  # as a terminal does
        assert lab.process.wait(PATIENCE) == (-number if number == signal.SIGKILL else 0)
        assert_all_gone(site, processes)


@pytest.mark.parametrize(
    "number",
    [signal.SIGINT, pytest.param(signal.SIGKILL, marks=pytest.mark.full)],
    ids=lambda n: n.name,
)
def test_a_signal_leaves_nothing_of_a_board_that_is_starting(site, tmp_path, number):
    temporary = tmp_path / "temporary"
    temporary.mkdir()
    with contextlib.closing(Lab(site, "cell", env=os.environ | {"TMPDIR": str(temporary)})) as lab:
        lab.until(lambda: list(temporary.glob("*/renode.log")), "the emulator")
        processes = descendants(lab.process.pid)
        os.killpg(lab.process.pid, number)
        assert lab.process.wait(PATIENCE) == (-number if number == signal.SIGKILL else 0)
        assert_all_gone(site, processes)
    assert list(temporary.iterdir()) == []


def test_a_gateways_death_ends_the_lab(site):
    with Lab(site) as lab:
        processes = descendants(lab.process.pid)
        os.kill(lab.status("cell")["pid"], signal.SIGKILL)
        assert lab.process.wait(PATIENCE) == 1
        assert lab.log().endswith("error: the gateway cell has stopped: Killed\n")
        assert_all_gone(site, processes)


@pytest.mark.full
def test_a_closed_terminal_ends_the_lab(site):
    ours, theirs = pty.openpty()
    command = ["setsid", "--ctty", COMMAND, "lab", site.folder]
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs) as process:
        try:
            os.close(theirs)
            seen = b""
            while SECURED.encode() not in seen:
                seen += os.read(ours, 4096)
            processes = descendants(process.pid)
            os.close(ours)
            process.wait(PATIENCE)
        finally:
            process.terminate()
    assert_all_gone(site, processes)


def test_sighup_reloads_and_a_bad_file_stops_nothing(site):
    with Lab(site) as lab:
        site.set("plc", "colour = 1")
        site.set("cell", "monitor = true")
        lab.reload()
        lab.await_log("plc: error: the reload failed")
        lab.await_log("cell: reloaded")
        assert lab.status("cell")["monitor"]
        knock(lab, "plc", "cell")


@pytest.mark.full
def test_a_host_takes_its_gateways_first_pin_and_no_gateways_ip(site):
    site.set_for_peer("plc", "cell", 'stations = ["00-0E-8C-00-00-07", "00:0e:8c:00:00:08"]')
    site.set("plc", 'ipv4_address = "192.168.0.1/24"')
    with Lab(site) as lab:
        assert "00:0e:8c:00:00:07" in lab.run("cell", "ip", "link", "show", "eth0")
        assert "192.168.0.1/" not in lab.log()
        knock(lab, "plc", "cell")


@pytest.mark.parametrize(
    ("words", "status", "complaint"),
    [
        (["missing"], 2, "no such file or directory"),
        (["."], 2, "holds no NAME.toml"),
        (["site/plc.toml"], 2, "not a directory"),
        (["site", "--stm32", "cel"], 2, "has no gateway cel; choose one of cell, plc"),
        (["site", "ping"], 2, "a command needs --enter"),
        (["site", "--enter", "plc", "--stm32", "plc"], 2, "only one of them"),
        (["site", "--enter", "plc"], 1, "no lab of site answers"),
    ],
)
def test_bad_arguments(site, words, status, complaint):
    result = ferrule("lab", *words, cwd=site.folder.parent)
    (line,) = result.stderr.splitlines()
    assert result.returncode == status and complaint in line


def test_a_copied_configuration_is_refused(site):
    site.file("copy").write_text(site.file("cell").read_text())
    result = ferrule("lab", site.folder)
    assert result.returncode == 2 and "have the same name or key" in result.stderr


def test_gateways_whose_keys_are_elsewhere_get_stand_ins(tmp_path):
    site = Site(tmp_path, "plc", "cell")
    public_key = keys.format_public(keys.public_bytes(keys.load(site.folder / "cell.key")))
    site.replace("cell", 'key_file = "cell.key"', f'public_key = "{public_key}"')
    (site.folder / "cell.key").unlink()
    assert ferrule("psk", site.folder, "plc", "cell").returncode == 0
    before = {path: path.read_bytes() for path in site.folder.iterdir()}
    with Lab(site) as lab:
        assert "stand-ins" in lab.log()
        lab.reload()
        lab.await_log("reloaded", 2)
        lab.carry(lab.tap("plc"), lab.tap("cell"), frame(station(1), station(0)))
    assert {path: path.read_bytes() for path in site.folder.iterdir()} == before
