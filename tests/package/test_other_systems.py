"""The desk's commands away from Linux: without Unix's modules and functions, and under Wine."""

import contextlib
import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path, PureWindowsPath

import pytest

from ferrule import paths
from ferrule.board import signed_image
from ferrule.cli.app import app
from ferrule.manage import status_socket
from ferrule.testbed.namespace import Borrowed, Namespace
from ferrule.testbed.network import OPEN
from ferrule.wire import traffic
from tests.package import wine as wines
from tests.package.installation import build_wheel, succeed
from tests.support import command, lines
from tests.support.lab import PATIENCE, SECURED
from tests.support.managed_lab import Lab, Site

NEED_LINUX = ("run", "lab", "replay", "verify", "decrypt", "bench", "doctor")
LINUX_PARTS = "cache.py|bench|daemon|decrypt|doctor|fetch|lab|replay|testbed|verify"
WITHOUT_UNIX = [sys.executable, "-P", Path(__file__).with_name("without_unix.py")]
SITE = "Anlage Süd 東"  # No code page of Windows has all of it.
PIPES = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)


class Desk(contextlib.ExitStack):
    """Runs commands in a network namespace, under Wine if that is given."""

    def __init__(self, folder, wine):
        super().__init__()
        self.folder, self.wine = folder, wine
        self.environment = dict(wine.environment if wine else os.environ)

    def sit_in(self, namespace):
        self.popen = namespace.popen
        if self.wine:
            self.callback(self.wine.stop, self.popen)
            self.wine.start(self.popen)

    def program(self, *words):
        words = list(map(str, words))
        process = self.popen(
            words, cwd=self.folder, env=self.environment, encoding="utf-8", **PIPES
        )
        self.callback(process.kill)
        return process

    def start(self, *words):
        return self.program(*(self.wine.command if self.wine else WITHOUT_UNIX), *words)

    def run(self, *words, status=0, answer=""):
        process = self.start(*words)
        out, err = process.communicate(answer, timeout=2 * PATIENCE)
        assert process.returncode == status and "Traceback" not in err, out + err
        return out if status == 0 else out + err

    def page(self, server):
        """The first that a command serves."""
        while not (address := re.search(r"http://\S+", line := server.stderr.readline())):
            assert line
        fetch = f"import urllib.request as u; print(u.urlopen('{address[0]}').read().decode())"
        return self.program(sys.executable, "-c", fetch).communicate(timeout=PATIENCE)[0]

    def on_linux(self, *words):
        return succeed(command.COMMAND, *words, cwd=self.folder).stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    result = build_wheel(folder, FERRULE_WHEEL="desk")
    assert result.returncode == 0, result.stderr
    (built,) = folder.iterdir()
    return built


@pytest.fixture(scope="module")
def wine(namespaces, tmp_path_factory, wheel):
    made = wines.Wine(folder := tmp_path_factory.mktemp("wine"))
    made.fetch()
    with Namespace() as namespace:
        made.install(wheel, namespace.popen)
        made.stop(namespace.popen)
    yield made
    shutil.rmtree(folder)


@pytest.fixture(params=["without-unix", "wine"])
def system(request, namespaces):
    return request.getfixturevalue("wine") if request.param == "wine" else None


@pytest.fixture
def desk(system, tmp_path):
    """It has no network."""
    with Namespace() as namespace, Desk(tmp_path, system) as made:
        made.sit_in(namespace)
        yield made


only_wine = pytest.mark.parametrize("system", ["wine"], indirect=True)


def test_a_site_is_made_and_asked_without_unix(tmp_path):
    succeed(*WITHOUT_UNIX, "init", tmp_path, "plc", "cell")
    words = "status", tmp_path / "plc.toml", "--host", "127.0.0.1", "--timeout", "0.1"
    result = command.run(*WITHOUT_UNIX, *words)
    assert result.returncode == 1 and "no answer from plc" in result.stdout + result.stderr
    assert "aes128-gcm" in succeed(*WITHOUT_UNIX, "recommend", "--suite", "aes128-gcm").stdout


@pytest.mark.parametrize(
    "name", [NEED_LINUX[0], *(pytest.param(n, marks=pytest.mark.full) for n in NEED_LINUX[1:])]
)
def test_a_command_that_needs_linux_says_so(name):
    result = command.run(*WITHOUT_UNIX, name, "x", "--y", env=os.environ | {"PLATFORM": "darwin"})
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr == f"error: `ferrule {name}` needs Linux\n"


def test_no_command_is_left_out_here():
    tried = re.findall(r'(?:desk\.run|desk\.start|manage)\(\s*"(\w+)"', Path(__file__).read_text())
    names = {each.name or each.callback.__name__ for each in app.registered_commands}
    assert names == {*tried, *NEED_LINUX}


@pytest.mark.full
@pytest.mark.parametrize("platform", ["win32", "darwin"])
def test_the_types_hold_there(platform):
    succeed(
        *(sys.executable, "-m", "mypy", "--platform", platform, "--follow-imports", "silent"),
        *("--cache-dir", f".mypy_cache/{platform}", "--exclude", f"ferrule/({LINUX_PARTS})(/|$)"),
        "host-tools/ferrule",
        cwd=paths.root(),
    )


@pytest.mark.full
def test_the_wheel_suits_every_system_and_has_the_firmware(wheel):
    assert wheel.name.endswith("-py3-none-any.whl")
    with zipfile.ZipFile(wheel) as archive:
        assert archive.read("ferrule/bundle/ferrule.elf") == paths.firmware_image().read_bytes()
        assert "ferrule/bundle/ferruled" not in archive.namelist()


@pytest.mark.full
def test_macos_needs_no_compiler(tmp_path):
    wines.download(tmp_path, "darwin", "arm64", "macosx_14_0_arm64")
    assert "macosx" in next(tmp_path.glob("cryptography-*.whl")).name
    shutil.rmtree(tmp_path)


@pytest.mark.full
def test_the_folder_commands(desk):
    site = desk.folder / SITE
    quote = '"' if desk.wine else "'"
    said = desk.run("init", SITE, "plc", "c1")
    assert said.endswith(f"Next: ferrule check {quote}{SITE}{quote}\n")
    assert b"\r" not in (site / "plc.key").read_bytes() + (site / "plc.toml").read_bytes()

    hub = site / "plc.toml"
    hub.write_bytes(("# Süd 東\n" + hub.read_text()).replace("\n", "\r\n").encode())
    old_key = (site / "c1.key").read_bytes()
    desk.run("add", SITE, "c2")
    desk.run("psk", SITE, "plc", "c2")
    desk.run("admin", SITE, "noc", "--read-only")
    desk.run("replace", SITE, "c2")
    desk.run("remove", SITE, "c1")
    assert (site / "retired/c1-1/c1.key").read_bytes() == old_key
    assert hub.read_bytes().startswith("# Süd 東\r\n".encode())
    assert not re.search(rb"(?<!\r)\n|\r\r", hub.read_bytes())
    assert desk.run("check", SITE) == desk.on_linux("check", SITE) == f"{SITE}: ok, 2 gateways\n"
    assert not list(site.glob(".*"))


@pytest.mark.full
def test_commands_at_once_take_turns(desk):
    desk.on_linux("init", "site", "plc", "c0")
    for process in [desk.start("add", "site", f"c{number}") for number in range(1, 6)]:
        _, err = process.communicate(timeout=PATIENCE)
        assert process.returncode == 0, err
    assert (desk.folder / "site/plc.toml").read_text().count("\n[[peer]]") == 6


@pytest.mark.full
def test_planning_gives_what_it_gives_on_linux(desk):
    packets = traffic.generate().packets
    lines.write(desk.folder / "line.pcap", ((each.time_ns // 1000, each.data) for each in packets))
    assert desk.run("suites") == desk.on_linux("suites")
    assert desk.run("recommend", "line.pcap") == desk.on_linux("recommend", "line.pcap")
    desk.run("learn", SITE, "line.pcap")
    desk.on_linux("learn", "linux", "line.pcap")
    here, there = (desk.folder / each / "inventory.csv" for each in (SITE, "linux"))
    assert here.read_bytes() == there.read_bytes()
    assert "ok, " in desk.on_linux("check", SITE)


@pytest.mark.full
def test_the_firmware_commands(desk):
    desk.on_linux("init", "site", "plc", "cell")
    desk.on_linux("image", "site/cell.toml", "-o", "linux.hex")
    (desk.folder / "cell.hex").write_text(": an earlier one")
    desk.run("image", "site/cell.toml", "-o", "cell.hex")
    here, there = ((desk.folder / name).read_bytes() for name in ("cell.hex", "linux.hex"))
    # Between the code and the slots is a signature, by a key that is new each time.
    assert (here[:100_000], here[-1000:]) == (there[:100_000], there[-1000:])

    assert "Next: ferrule update site new.bin" in desk.run("sign", "site", "-o", "new.bin")
    desk.on_linux("sign", "site", "-o", "linux.bin")
    here, there = (signed_image.read(desk.folder / name) for name in ("new.bin", "linux.bin"))
    assert here.id == there.id

    kept = desk.folder / "flashed.hex"
    if desk.wine:
        (desk.folder / "openocd.bat").write_text(
            f"@copy /b ferrule.hex Z:{PureWindowsPath(kept)}\n"
        )
    else:
        (desk.folder / "openocd").write_text(f"#!/bin/sh\ncp ferrule.hex '{kept}'\n")
        (desk.folder / "openocd").chmod(0o755)
        desk.environment["PATH"] = f"{desk.folder}:{os.defpath}"
    assert "Flashed." in desk.run("flash", "site/cell.toml")
    assert kept.read_bytes().endswith(b":00000001FF\n")


@pytest.mark.full
def test_a_running_site_is_managed(system, tmp_path):
    site = Site(tmp_path, "plc", "cell", "board")
    site.append("plc", '[[rule]]\nname = "door"\naction = "drop"\nport = 23\nclosed = true')
    for name in ("plc", "cell"):
        site.set(name, "monitor = true")
    with Lab(site, blanks=["board"]) as lab, Desk(tmp_path, system) as desk:
        place = lab.enter_context(Borrowed(status_socket.ask(site.folder / ".lab")[OPEN]))
        desk.sit_in(place)

        def manage(*words, **options):
            return desk.run(*words, "--timeout", "30", **options)

        port = lab.serial_port("board")
        port = system.serial_port(port) if system else port
        assert "board has made its key" in manage("enroll", "site/board.toml", "--port", port)
        assert "plc: applied" in manage("apply", "site", answer="y\n")
        lab.await_log(SECURED)

        manage("pin", "site", "cell", "00:0e:8c:00:00:0a", "--yes")
        assert [each["pinned"] for each in lab.status("plc")["stations"]].count(True) == 1
        assert "links are protected" in manage("convert", "site", "cell", "--force", "--yes")
        assert not lab.status("cell")["monitor"]
        manage("open", "site/plc.toml", "door", "--for", "30min")
        assert lab.status("plc")["rules"][0]["open_for"] > 0
        handshakes = lab.peer("cell", "plc")["handshakes"]
        manage("rekey", "site/cell.toml")
        assert lab.peer("cell", "plc")["handshakes"] > handshakes
        old_key = (site.folder / "admin.key").read_bytes()
        manage("rotate", "site", "admin")
        assert (site.folder / "admin.key").read_bytes() != old_key

        status = json.loads(manage("status", "site/board.toml", "--json"))
        assert (status["kind"], status["matches_file"]) == ("stm32", True)
        assert 'gateway="board"' in manage("metrics", "site")
        assert "ferrule pin site cell" in manage("log", "site")
        for server in (
            desk.start("dashboard", "site", "--timeout", "30"),
            desk.start("metrics", "site", "--listen", "9745", "--timeout", "30"),
        ):
            assert "board" in desk.page(server)
        assert manage("reboot", "site/board.toml") == "board: restarted\n"

        desk.run("sign", "site", "-o", "new.bin", "--version", "9.8.7")
        manage("update", "site/board.toml", "new.bin", "--yes")
        assert json.loads(manage("status", "site/board.toml", "--json"))["version"] == "9.8.7"


@pytest.mark.full
@only_wine
def test_windows_gets_one_line_for_what_it_cannot_do(desk):
    assert desk.run("replay", status=1) == "error: `ferrule replay` needs Linux\n"
    for name in ("CON", "aux.1"):
        (line,) = desk.run("init", "site", "plc", name, status=2).splitlines()
        assert f"{name}.toml: no file can have this name on Windows" in line
    assert not (desk.folder / "site").exists()

    desk.run("init", "site", "plc", "cell")
    assert "this name on Windows" in desk.run("image", "site/plc.toml", "-o", "plc.", status=2)
    hub = desk.folder / "site/plc.toml"
    hub.write_text('ipv4_address = "dhcp"\n' + hub.read_text())
    (line,) = desk.run("enroll", "site/plc.toml", "--port", "COM99", status=2).splitlines()
    assert "COM99: cannot open it: it is missing or in use" in line and "/dev" not in line

    hub.chmod(0o444)
    before = hub.read_bytes()
    assert "plc.toml is marked read-only" in desk.run("add", "site", "more", status=2)
    assert hub.read_bytes() == before and not (desk.folder / "site/more.key").exists()


@pytest.mark.full
@only_wine
def test_on_windows_a_key_is_private_and_one_that_is_not_is_refused(desk):
    """Wine shows the rights of Everyone as those of others."""
    desk.run("init", "site", "plc", "cell")
    modes = {path.suffix: path.stat().st_mode & 0o004 for path in desk.folder.glob("site/plc.*")}
    assert modes == {".key": 0, ".toml": 0o004}
    (desk.folder / "site/plc.toml").chmod(0o600)
    desk.run("add", "site", "more")
    assert not (desk.folder / "site/plc.toml").stat().st_mode & 0o004
    (desk.folder / "site/plc.key").chmod(0o644)
    assert "every user can read this key; run `icacls " in desk.run("check", "site", status=2)


@pytest.mark.full
@only_wine
def test_on_windows_a_change_to_a_file_that_is_open_is_finished_later(desk):
    desk.run("init", "site", "plc", "cell")
    hold = "file = open('site/plc.toml'); print(flush=True); input()"
    editor = desk.program(*desk.wine.python, "-c", hold)
    editor.stdout.readline()
    assert "close any program that has it open" in desk.run("add", "site", "more", status=2)
    editor.communicate("\n", timeout=PATIENCE)
    assert desk.run("check", "site") == "site: ok, 3 gateways\n"
