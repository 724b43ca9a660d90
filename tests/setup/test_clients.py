"""What cargo, npm, apt and rattler deliver is used only if it is what we pinned."""

import hashlib
import platform
import tarfile
from types import SimpleNamespace

import pytest
import rattler

from ferrule.errors import Failure
from ferrule.fetch.conda import CondaPrefix
from setup import apt, debian
from setup.registries import Crate, NpmPackage

WRONG_SHA256 = "0" * 64


@pytest.fixture
def work(tmp_path):
    folder = tmp_path / "scratch/work"
    folder.mkdir(parents=True)
    return folder


@pytest.fixture
def archive(tmp_path):
    (tmp_path / "tasks.c").write_text("kernel")
    path = tmp_path / "archive.tgz"
    with tarfile.open(path, "w:gz") as tar:
        tar.add(tmp_path / "tasks.c", "top/kernel/tasks.c")
    return path


@pytest.fixture(params=["cargo", "npm", "apt"])
def make_pin(request, archive, fake_program, monkeypatch):
    """Makes a pin from a SHA-256, with a client that delivers `archive`."""
    if request.param == "cargo":
        cache = '"$CARGO_HOME"/registry/cache/index'
        cargo = fake_program("cargo", f"mkdir -p {cache}; cp {archive} {cache}/rtos-1.0.crate")
        monkeypatch.setenv("CARGO", str(cargo))
        return lambda sha256: Crate("rtos", "1.0", sha256)
    if request.param == "npm":
        fake_program("npm", f"cp {archive} rtos-1.0.tgz")
        return lambda sha256: NpmPackage("rtos", "1.0", sha256)
    monkeypatch.setattr(apt, "of_debian", lambda state, release: state / "apt.conf")
    fake_program("apt-get", f"cp {archive} rtos_1.0.orig.tar.gz; touch rtos_1.0-1.dsc")
    fake_program("dpkg-source", f'mkdir "$3"; tar -xf {archive} -C "$3" --strip-components=1')
    return lambda sha256: debian.DebianSource("rtos", sha256)


def test_the_pinned_archive_is_unpacked(make_pin, archive, work):
    pin = make_pin(hashlib.sha256(archive.read_bytes()).hexdigest())
    assert (pin.fetch(work) / "kernel/tasks.c").read_text() == "kernel"


def test_another_archive_is_refused_unopened(make_pin, work):
    with pytest.raises(Failure, match=f"not the pinned {WRONG_SHA256}"):
        make_pin(WRONG_SHA256).fetch(work)
    assert not list(work.rglob("tasks.c"))


def test_a_failing_client_is_quoted(fake_program, work):
    fake_program("npm", "echo 'certificate has expired' >&2; exit 7")
    with pytest.raises(Failure, match="npm exited with status 7\n    certificate has expired"):
        NpmPackage("rtos", "1.0", WRONG_SHA256).fetch(work)


def test_another_conda_build_is_refused(monkeypatch, work):
    async def query(*_, **__):
        return [[SimpleNamespace(sha256=bytes([1] * 32))]]

    monkeypatch.setattr(platform, "machine", lambda: "x86_64")
    monkeypatch.setattr(rattler, "Gateway", lambda _: SimpleNamespace(query=query))
    with pytest.raises(Failure, match="no build of renode-cli==1 has the pinned SHA-256"):
        CondaPrefix({"renode-cli==1": WRONG_SHA256}, ("*",)).fetch(work)


@pytest.fixture
def mirrors_for(monkeypatch):
    def mirrors(*sources):
        monkeypatch.setattr(apt, "system_sources", lambda: list(sources))
        return apt.debian_mirrors("trixie")

    return mirrors


def test_the_mirrors_are_the_systems_own(mirrors_for):
    assert mirrors_for(
        "http://mirror.example/debian/ bookworm main",
        "http://mirror.example/debian/ bookworm main",
        "http://mirror.example/debian/ bookworm-updates main",
        "http://security.example/ bookworm-security main",
        "http://vendor.example/ bookworm stable",
        "http://flat.example/ ./ $(COMPONENT)",
    ) == ["http://mirror.example/debian/ trixie", "http://security.example/ trixie-security"]


def test_without_a_security_source_the_mirror_is_asked_for_fixes(mirrors_for):
    assert mirrors_for("http://mirror.example/debian/ stable main") == [
        "http://mirror.example/debian/ trixie",
        "http://mirror.example/debian-security/ trixie-security",
    ]


def test_a_system_without_a_debian_mirror_is_told_so(monkeypatch, tmp_path):
    monkeypatch.setattr(apt, "system_sources", lambda: ["http://ubuntu.example/ noble main"])
    with pytest.raises(Failure, match="no Debian mirror"):
        apt.of_debian(tmp_path / "apt", "trixie")


def test_apt_refuses_an_unsigned_mirror_and_runs_no_system_hook(tmp_path, monkeypatch):
    """With the real apt, on a system that has turned signature checks off."""
    index = tmp_path / "mirror/dists/trixie/main/source/Sources"
    index.parent.mkdir(parents=True)
    index.write_text("Package: lwip\nVersion: 9\n")
    (tmp_path / "sources.list").write_text(f"deb file:{tmp_path}/mirror bookworm main\n")
    (tmp_path / "system.conf").write_text(f"""
        Dir::Etc "{tmp_path}";
        Acquire::AllowInsecureRepositories "true";
        APT::Sandbox::User "root";
        APT::Update::Pre-Invoke {{ "touch {tmp_path}/hook-ran"; }};
    """)
    monkeypatch.setenv("APT_CONFIG", str(tmp_path / "system.conf"))
    monkeypatch.setenv("LC_ALL", "C")
    with pytest.raises(Failure, match=r"(?s)signed source index.*does not have a Release file"):
        apt.of_debian(tmp_path / "apt", "trixie")
    assert not (tmp_path / "hook-ran").exists()
