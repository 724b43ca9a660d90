"""What the packages hold, and their command as this machine's Python runs it."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from elftools.elf.elffile import ELFFile

from setup.deb import command
from tests.support import cross
from tests.support.command import run

pytestmark = pytest.mark.full

MACHINES = {"amd64": "EM_X86_64", "arm64": "EM_AARCH64", "armhf": "EM_ARM"}


def unpack(architecture: str, folder: Path) -> Path:
    assert run("dpkg-deb", "--extract", cross.package(architecture), folder).returncode == 0
    return folder


@pytest.fixture(scope="module")
def root(tmp_path_factory: pytest.TempPathFactory) -> Path:
    top = unpack("amd64", tmp_path_factory.mktemp("package"))
    program = top / "usr/bin/ferrule"
    program.write_text(program.read_text().replace(command.LIBRARIES, f"{top}{command.LIBRARIES}"))
    return top


def ferrule(root: Path, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
    return run(sys.executable, "-IS", root / "usr/bin/ferrule", *arguments)


def listed(root: Path) -> list[str]:
    table = ferrule(root, "--help").stdout.partition("Commands:\n")[2].partition("\n\n")[0]
    return [line.split()[0] for line in table.splitlines()]


@pytest.mark.parametrize("architecture", MACHINES)
def test_every_program_is_for_that_processor(architecture: str, tmp_path: Path) -> None:
    programs = [*unpack(architecture, tmp_path).rglob("*.so"), *tmp_path.rglob("ferruled")]
    assert len(programs) > 3
    for program in programs:
        with program.open("rb") as file:
            assert ELFFile(file)["e_machine"] == MACHINES[architecture], program


def test_it_has_the_mib_and_the_licence_of_each_library(root: Path) -> None:
    assert "FERRULE-MIB" in (root / "usr/share/snmp/mibs/FERRULE-MIB.txt").read_text()
    text = (root / "usr/share/doc/ferrule/copyright").read_text().lower().replace("-", "_")
    names = {each.name.partition("-")[0] for each in root.rglob("*.dist-info")} - {"ferrule"}
    assert not names & {"matplotlib", "numpy", "scapy"}
    for name in {*names, "cffi", "lwip", "libtomcrypt", "libtommath"}:
        assert f"======== {name.lower()} " in text


@pytest.mark.parametrize("name", sorted(command.LACKING))
def test_a_command_that_it_lacks_says_so(root: Path, name: str) -> None:
    result = ferrule(root, name, "--help")
    (line,) = result.stderr.splitlines()
    assert result.returncode == 1 and line.startswith(f"error: `ferrule {name}` is not in")
    assert name not in listed(root)


def test_the_folder_commands_work(root: Path, tmp_path: Path) -> None:
    site = tmp_path / "site"
    steps = ("init", "a", "b"), ("add", "c"), ("replace", "c"), ("psk", "a", "b"), ("admin", "noc")
    for name, *rest in (*steps, ("remove", "c"), ("check",)):
        result = ferrule(root, name, site, *rest)
        assert result.returncode == 0, result.stderr
    assert "ok, 2 gateways" in result.stdout


def test_no_command_that_it_lists_lacks_a_library(root: Path) -> None:
    """Commands import late, so this imports each module that those in the package can reach."""
    parts = ("config", "daemon", "manage", "site")
    top = root / command.LIBRARIES.lstrip("/")
    files = [file for part in parts for file in (top / "ferrule" / part).rglob("[a-z]*.py")]
    modules = [".".join(file.relative_to(top).with_suffix("").parts) for file in files]
    result = run(sys.executable, "-ESc", f"import {', '.join(modules)}", cwd=top)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize(
    ("words", "offered"), [("st", "status"), ("run --k", "--keylog"), ("repl", "replace")]
)
def test_bash_completes(root: Path, words: str, offered: str) -> None:
    script = f"""
        . {root}/usr/share/bash-completion/completions/ferrule
        COMP_WORDS=(ferrule {words}) COMP_CWORD={len(words.split())}
        _ferrule; echo "${{COMPREPLY[@]}}"
    """
    assert run("bash", "-c", script, env={"PATH": os.defpath}).stdout == f"{offered}\n"
