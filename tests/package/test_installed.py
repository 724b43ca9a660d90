"""Every command, run from a package that is installed away from the source tree."""

import json
import shutil

import pytest
from scapy.utils import RawPcapReader, RawPcapWriter

from ferrule import paths
from ferrule.testbed import links
from ferrule.testbed.namespace import Namespace
from tests.package.installation import Installation, build_wheel, succeed

FRAME = bytes.fromhex("020000000002 020000000001 8892 8000").ljust(60, b"\x5a")


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    result = build_wheel(folder)
    assert result.returncode == 0, result.stderr
    (built,) = folder.iterdir()
    return built


@pytest.fixture(scope="module", params=["wheel", pytest.param("git", marks=pytest.mark.full)])
def installed(request, tmp_path_factory):
    """The one from git takes the last commit, and fetches and builds everything anew."""
    installation = Installation(tmp_path_factory.mktemp("installed"))
    if request.param == "wheel":
        installation.install_offline(request.getfixturevalue("wheel"))
    else:
        constraints = paths.root() / "constraints.txt"
        installation.pip_install("-c", constraints, f"git+{paths.root().as_uri()}")
    before = installation.files()
    installation.output("init", "site", "plc", "drive")
    yield installation
    assert installation.files() == before, "a command wrote into the installation"
    shutil.rmtree(installation.environment["XDG_CACHE_HOME"], ignore_errors=True)


def test_the_wheel_is_for_one_platform_and_any_python(wheel):
    assert "-py3-none-linux_" in wheel.name


def test_every_data_file_is_there(installed):
    source = paths.root() / "host-tools/ferrule"
    data = [f for f in source.rglob("*.*") if f.is_file() and f.suffix not in (".py", ".pyc")]
    assert source / "config/algorithms.toml" in data
    for file in data:
        copy = installed.site / "ferrule" / file.relative_to(source)
        assert not copy.is_symlink()
        assert copy.read_bytes() == file.read_bytes()


def test_each_linked_library_has_its_notice(installed):
    notices = (installed.site / "ferrule/bundle/THIRD-PARTY.txt").read_text(errors="replace")
    sections = notices.split("\n======== ")[1:]
    titles = [section.partition(" ====")[0] for section in sections]
    assert titles == [
        "LibTomCrypt",
        "LibTomMath",
        "lwIP",
        "FreeRTOS kernel",
        "CMSIS Core",
        "newlib",
    ]
    assert "was not found" not in notices
    assert (paths.dependency("lwip") / "COPYING").read_text() in sections[2]


def test_no_program_names_the_tree_that_built_it(installed):
    for name in ("ferruled", "ferrule.elf", "all-suites.elf", "loader.elf"):
        program = (installed.site / "ferrule/bundle" / name).read_bytes()
        assert bytes(paths.root()) not in program


@pytest.mark.parametrize("target", [pytest.param("stm32", marks=pytest.mark.full), "linux"])
def test_replay(installed, target):
    with RawPcapWriter(str(installed.work / "one.pcap"), linktype=1) as capture:
        capture.write(FRAME)
    installed.output("replay", "one.pcap", "--target", target, "--out", target)
    with RawPcapReader(str(installed.work / target / "delivered.pcap")) as delivered:
        assert [frame for frame, _ in delivered] == [FRAME]
    assert "<style" in (installed.work / target / "report.html").read_text()
    installed.output(
        "decrypt", f"{target}/wire.pcap", "--keylog", f"{target}/keys.log", "-o", "out"
    )
    assert FRAME in (installed.work / "out").read_bytes()
    assert (installed.prefix / "share/ferrule/ferrule.lua").is_file()


def test_run_and_status(installed):
    with Namespace() as box:
        links.silence(box)
        for port in ("plant", "network"):
            links.cable(box, port, box, f"{port}-end")
        ports = ("--plant", "plant", "--network", "network")
        with installed.running("run", "site/plc.toml", *ports, until="ready", popen=box.popen):
            status = json.loads(installed.output("status", "site/plc.toml", "--json"))
    assert [peer["name"] for peer in status["peers"]] == ["drive"]


@pytest.mark.full
def test_a_lab_of_a_daemon_and_a_board(installed):
    with installed.running("lab", "site", "--stm32", "drive", until="All links are secured"):
        interfaces = installed.output("lab", "site", "--enter", "plc", "--", "cat", "/proc/net/dev")
    assert len(interfaces.splitlines()) == 4  # two of heading, the loopback and the plant port


def test_image(installed):
    installed.output("image", "site/drive.toml", "-o", "drive.hex")
    assert (installed.work / "drive.hex").read_text().endswith(":00000001FF\n")


def test_doctor_is_content_and_downloads_nothing(installed, tmp_path):
    result = installed.run("doctor", RENODE_DIR=None, XDG_CACHE_HOME=str(tmp_path))
    assert result.returncode == 0, result.stdout + result.stderr
    assert [line.split()[0] for line in result.stdout.splitlines() if "lacks" in line] == ["bench"]
    assert f"fetches Renode into {tmp_path}/ferrule/renode" in result.stdout
    assert not any(tmp_path.iterdir())


def test_the_unit_suits_the_installed_command(installed, tmp_path):
    """systemd looks for `ferrule` in /usr/local/bin, where the manual puts a link to it."""
    unit = (installed.prefix / "share/ferrule/ferrule@.service").read_text()
    (tmp_path / "ferrule").symlink_to(installed.program)
    copy = tmp_path / "ferrule@plc.service"
    copy.write_text(unit.replace("=ferrule run", f"={tmp_path}/ferrule run"))
    copy.write_text(copy.read_text().replace("=ferrule check", f"={tmp_path}/ferrule check"))
    result = succeed("systemd-analyze", "verify", copy)
    assert copy.name not in result.stderr  # It only warns of a setting that it does not know.
