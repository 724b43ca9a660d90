"""Root is used only for apt, only when something is missing, and only after saying so."""

import shutil

import pytest

from ferrule.paths import root
from tests.support.command import run

BY_HAND = "apt-get update; apt-get install --no-install-recommends gcc-arm-none-eabi tshark"


class Machine:
    """A PATH with nothing but basic tools, and an apt-get that installs from a folder."""

    def __init__(self, tmp_path, fake_program):
        self.bin = tmp_path / "bin"
        self.add = fake_program
        for name in ("env", "sed", "tail", "ln"):
            (self.bin / name).symlink_to(shutil.which(name))
        self.log = tmp_path / "log"
        self.log.touch()
        self.set_user(0)
        self.set_apt(update="true")

    def set_user(self, uid):
        self.add("id", f"echo {uid}")

    def set_apt(self, update, install=None):
        install = install or "; ".join(
            f"ln -s env {self.bin}/{name}" for name in ("tshark", "arm-none-eabi-gcc")
        )
        self.add(
            "apt-get",
            f'echo "apt-get $*" >>{self.log}\n'
            f'case "$*" in *update) {update} ;; *) {install} ;; esac',
        )

    def shell(self, command, release="12", path=None):
        script = (
            "set -eu; . host-tools/setup/system.sh; "
            f"debian_release() {{ echo {release}; }}; {command}"
        )
        return run("/bin/sh", "-c", script, cwd=root(), env={"PATH": path or str(self.bin)})

    def require(self, **options):
        return self.shell("require_tools sed arm-none-eabi-gcc tshark", **options)

    def calls(self):
        return self.log.read_text().splitlines()


@pytest.fixture
def machine(tmp_path, fake_program):
    return Machine(tmp_path, fake_program)


def test_only_what_is_missing_is_installed_and_only_once(machine):
    assert machine.require().returncode == 0
    again = machine.require()
    assert (again.returncode, again.stderr) == (0, "")
    update, install = machine.calls()
    assert update.endswith(" update")
    assert install.endswith(" --no-remove gcc-arm-none-eabi tshark")


def test_an_unrelated_failing_source_does_not_matter(machine):
    machine.set_apt(update="exit 100")
    assert machine.require().returncode == 0


def test_a_failed_install_shows_the_cause(machine):
    machine.set_apt(update="true", install="echo 'E: No space left'; exit 100")
    result = machine.require()
    assert result.returncode == 1
    assert "E: No space left" in result.stderr
    assert BY_HAND in result.stderr


def test_sudo_is_announced_before_it_is_used(machine):
    machine.set_user(1000)
    machine.add("sudo", f'echo "[sudo]" >&2; echo "sudo $*" >>{machine.log}; "$@"')
    machine.add("true", "")
    result = machine.require()
    assert result.returncode == 0
    assert result.stderr.index("using sudo for apt-get") < result.stderr.index("[sudo]")
    assert [call.startswith("sudo") for call in machine.calls()] == [True, True, False, True, False]


@pytest.mark.parametrize("refusing_sudo", [False, True])
def test_without_root_the_exact_command_is_given(machine, refusing_sudo):
    machine.set_user(1000)
    if refusing_sudo:
        machine.add("sudo", "exit 1")
    result = machine.require()
    assert result.returncode == 1
    assert result.stderr.endswith(f"{BY_HAND}\n")
    assert machine.calls() == []


def test_another_system_is_told_what_to_install(machine):
    result = machine.require(release="")
    assert result.returncode == 1
    assert "arm-none-eabi-gcc (in Debian: gcc-arm-none-eabi)" in result.stderr
    assert machine.calls() == []


@pytest.mark.parametrize(("release", "package"), [("12", "cargo-web"), ("13", "cargo")])
def test_each_release_gets_a_cargo_that_is_new_enough(machine, release, package):
    machine.shell("require_tools cargo", release=release)
    assert machine.calls()[-1].endswith(f" --no-remove {package}")


def test_an_old_cargo_does_not_hide_a_newer_one(machine, tmp_path):
    old = tmp_path / "rust up/cargo"
    old.parent.mkdir()
    machine.add("cargo", "exit 101").rename(old)
    new = machine.add("cargo", "exit 0")
    assert machine.shell("find_cargo", path=f"{old.parent}:{machine.bin}").stdout == f"{new}\n"
