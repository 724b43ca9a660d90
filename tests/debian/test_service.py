"""The package in a guest with a real kernel and systemd, and no way to the outside.

Two services there are each other's peers, by a hub on which a fifth interface listens.
"""

import contextlib
import json
import re
import shutil
import tarfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest

from ferrule.testbed import links
from ferrule.testbed.namespace import Namespace
from ferrule.testbed.raw_port import RawPort
from ferrule.wire import key_log
from tests.debian import site
from tests.debian.guest import Cells, Guest, image
from tests.support import cross
from tests.support.command import run
from tests.support.daemons import frame

pytestmark = pytest.mark.full

TAPS = ("plant-a", "net-a", "plant-b", "net-b", "listener")
MODULES = Path("/usr/lib/uml/modules")
GCM = ("gcm", "ghash-generic", "gf128mul", "ctr")
BOTH = "ferrule@a ferrule@b"


@dataclass
class Box:
    guest: Guest
    cells: Cells

    def status(self, side: str) -> dict[str, Any]:
        """It also fails if the gateway reports a problem."""
        return dict(json.loads(self.guest.run(f"ferrule status --json /etc/ferrule/{side}.toml")))

    def main_pids(self) -> list[str]:
        return self.guest.run(f"systemctl show --value -p MainPID {BOTH}").split()

    def kept(self) -> str:
        """The configurations and keys."""
        return self.guest.run("sha256sum /etc/ferrule/*.*")

    def logged_starts(self) -> int:
        """The journal is in the state folder. Were that lost, the count would begin again."""
        return self.guest.run("ferrule log /etc/ferrule/a.toml").count("started after")

    def assert_works(self) -> None:
        self.cells.await_traffic()
        self.guest.run(f"systemctl is-system-running --wait || true; systemctl is-active {BOTH}")
        self.cells.assert_carry()
        # Fields 40 and 41: the real-time priority and the class, where 1 is SCHED_FIFO.
        stats = "cat /proc/[0-9]*/stat 2>/dev/null"  # a process may end meanwhile
        threads = self.guest.run(stats + " | awk '$2 == \"(ferruled)\" { print $40, $41 }'")
        assert threads.splitlines().count("40 1") >= 2

    def longest_pause(self, script: str) -> float:
        """In seconds, between frames that get through while the script runs, and after it."""
        self.guest.begin(script)
        last, longest = time.monotonic(), 0.0
        while not self.guest.is_done():
            if self.cells.probe("a", 0.1):
                longest, last = max(longest, time.monotonic() - last), time.monotonic()
                time.sleep(0.05)
        self.guest.finish()
        self.cells.await_traffic()
        return max(longest, time.monotonic() - last)


def succeed(*command: str | Path) -> None:
    result = run(*command)
    assert result.returncode == 0, result.stderr


@pytest.fixture(scope="module")
def medium(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """What an engineer brings: a site, the package, and a later one that differs in one file."""
    work = tmp_path_factory.mktemp("medium")
    folder, later = work / "medium", work / "later"
    folder.mkdir()
    site.create(folder / "site", {"a": ("vec0", "vec1"), "b": ("vec2", "vec3")})
    shutil.copy(cross.package("amd64"), folder / "first.deb")
    succeed("dpkg-deb", "--raw-extract", folder / "first.deb", later)
    for file in (later / "DEBIAN/control", *later.rglob("ferrule-*.dist-info/METADATA")):
        file.write_text(re.sub(r"(?m)^Version: .*", "Version: 99", file.read_text()))
    succeed("dpkg-deb", "--root-owner-group", "-Znone", "--build", later, folder / "later.deb")
    with tarfile.open(work / "medium.tar", "w") as archive:
        archive.add(folder, "medium")
        for name in ("macsec", "sch_ingress", "cls_bpf", *GCM):
            for module in MODULES.rglob(f"{name}.ko"):
                archive.add(module, f"medium/modules/{module.relative_to(MODULES)}")
    return work / "medium.tar"


def _make_hub(route: Any) -> None:
    route.link("set", ifname="hub", kind="bridge", br_ageing_time=0)


@pytest.fixture(scope="module", params=["bookworm", "trixie"])
def box(
    request: pytest.FixtureRequest, medium: Path, tmp_path_factory: pytest.TempPathFactory
) -> Iterator[Box]:
    disk = image(f"installed-amd64-{request.param}") / "disk.ext2"
    with contextlib.ExitStack() as stack:
        space = stack.enter_context(Namespace())
        links.silence(space)
        guest = stack.enter_context(Guest(space, TAPS))
        guest.boot_user_mode(disk, medium, tmp_path_factory.mktemp("guest"))
        links.bridge(space, "hub", ["net-a", "net-b", "listener"])
        links.configure(space, _make_hub)
        cells = Cells(*(stack.enter_context(RawPort(f"plant-{side}", space)) for side in "ab"))
        guest.run(f"""
            tar -xf /dev/ubdb -C /srv; cd /srv/medium
            mkdir -p /lib/modules; cp -r modules/* /lib/modules; depmod
            apt install --yes ./first.deb
            install -m 600 -o ferrule -t /etc/ferrule site/[ab].toml site/[ab].key
            systemctl enable --now {BOTH}
        """)
        cells.await_traffic()
        yield Box(guest, cells)


@pytest.fixture(autouse=True)
def log_for_a_failure(box: Box) -> Iterator[None]:
    yield
    print(box.guest.run("journalctl --no-pager -n 20 -u 'ferrule@*'"))


def test_two_services_carry_traffic_in_the_real_time_class(box: Box) -> None:
    box.assert_works()
    for side in "ab":
        status = box.status(side)
        assert status["real_time"] and status["memory_locked"]
        assert status["peers"][0]["state"] == "secured"
    assert box.guest.run("dpkg --verify ferrule") == ""


def test_a_reload_loses_no_frame(box: Box) -> None:
    before = box.main_pids()
    box.guest.begin(f"""
        sed -i '1i rekey_seconds = 3000' /etc/ferrule/[ab].toml
        systemctl reload {BOTH}
        until [ $(journalctl -u 'ferrule@*' | grep -c ': reloaded /etc') = 2 ]; do sleep 1; done
    """)
    while not box.guest.is_done():
        assert box.cells.probe("a", 30) and box.cells.probe("b", 30)
        time.sleep(0.05)
    box.guest.finish()
    assert box.main_pids() == before
    assert box.status("a")["reloads"] == 1


def test_a_reload_of_a_bad_file_fails_and_stops_nothing(box: Box) -> None:
    before = box.main_pids()
    outcome = box.guest.run("""
        sed -i '1i nonsense' /etc/ferrule/a.toml
        systemctl reload ferrule@a 2>/dev/null || echo refused
        sed -i 1d /etc/ferrule/a.toml
    """)
    assert outcome == "refused\n"
    assert box.main_pids() == before
    box.assert_works()


@pytest.mark.parametrize("victim", ["head -n 1", "tail -n 1"], ids=["supervisor", "forwarder"])
def test_a_killed_service_comes_back(box: Box, victim: str) -> None:
    before = box.main_pids()
    box.guest.run(f"""
        group=/sys/fs/cgroup$(systemctl show --value -p ControlGroup ferrule@a)
        kill -KILL $(sort -n $group/cgroup.procs | {victim})
        while [ -e /proc/{before[0]} ] || ! systemctl is-active ferrule@a; do sleep 1; done
    """)
    box.assert_works()
    after = box.main_pids()
    assert after[0] != before[0] and after[1] == before[1]


def test_the_service_can_read_keys_that_root_has_made(box: Box) -> None:
    before = box.kept()
    box.guest.run(f"""
        ferrule rotate /etc/ferrule a
        ferrule psk /etc/ferrule a b
        systemctl restart {BOTH}
    """)
    box.assert_works()
    assert box.kept() != before


def test_an_upgrade_restarts_the_services_and_keeps_their_files(box: Box) -> None:
    kept, starts = box.kept(), box.logged_starts()
    before = box.main_pids()
    pause = box.longest_pause("apt install --yes /srv/medium/later.deb")
    print(f"the upgrade stopped traffic for {pause:.1f} s (in a guest)")
    box.assert_works()
    assert not set(before) & set(box.main_pids())
    assert box.guest.run("ferrule --version") == "ferrule 99\n"
    assert box.kept() == kept
    assert box.logged_starts() > starts > 0


def test_the_services_start_after_a_reboot(box: Box) -> None:
    kept, starts = box.kept(), box.logged_starts()
    identity = "cat /proc/sys/kernel/random/boot_id"
    before = box.guest.run(identity)
    box.guest.reboot()
    assert box.guest.run(identity) != before
    box.assert_works()
    assert box.kept() == kept
    assert box.logged_starts() > starts > 0


LISTEN = """
import socket
with socket.socket(socket.AF_PACKET, socket.SOCK_RAW) as port:
    port.bind(("opened", 0x88B5))
    port.settimeout(5)
    try:
        for _ in range(20):
            print(port.recv(2000).hex())
    except TimeoutError:
        pass
"""


def test_the_kernels_macsec_opens_frames_with_a_logged_key(box: Box) -> None:
    box.guest.run(r"""
        mkdir /run/systemd/system/ferrule@a.service.d
        printf '[Service]\nExecStart=\nExecStart=ferrule run /etc/ferrule/a.toml --keylog %s\n' \
            /run/ferrule/a/keys >/run/systemd/system/ferrule@a.service.d/keys.conf
        systemctl daemon-reload; systemctl restart ferrule@a
    """)
    box.assert_works()
    sender = bytes.fromhex(box.status("a")["address"].replace(":", ""))
    logged = map(key_log.parse, box.guest.run("cat /run/ferrule/a/keys").splitlines())
    keys = {each.an: each for each in logged if each.sci.startswith(sender)}.values()
    receiver, sent = box.status("b")["address"], frame("a", 7, 200)

    def opened(spoil: int) -> list[bytes]:
        associations = "\n".join(
            f"ip macsec add opened rx sci {each.sci.hex()} sa {each.an} pn 1 on key 0{each.an} "
            + bytes([each.key[0] ^ spoil, *each.key[1:]]).hex()
            for each in keys
        )
        box.guest.begin(f"""
            ip link set vec4 up promisc on
            ip link add link vec4 opened address {receiver} type macsec validate strict
            ip macsec add opened rx sci {next(iter(keys)).sci.hex()} on
            {associations}
            ip link set opened up
            python3 -c '{LISTEN}'
            ip link delete opened
        """)
        while not box.guest.is_done():
            assert box.cells.passes("a", sent, 30)
            time.sleep(0.1)
        return [bytes.fromhex(line) for line in box.guest.finish().split()]

    whole_frame_in_one_fragment = bytes.fromhex("88b5 01 01") + len(sent).to_bytes(2) + sent
    assert whole_frame_in_one_fragment in [each[12:] for each in opened(spoil=0)]
    assert opened(spoil=1) == []


def test_removal_stops_the_services_and_keeps_the_keys(box: Box) -> None:
    kept, starts = box.kept(), box.logged_starts()
    left = box.guest.run("""
        apt purge --yes ferrule >/run/apt 2>&1 || { cat /run/apt; df /; df -i /; dmesg; exit 1; }
        ls -d /usr/lib/ferrule /usr/bin/ferrule /etc/systemd/system/*/ferrule@* 2>/dev/null || true
        grep -lsx ferruled /proc/[0-9]*/comm || true
    """)
    assert left == ""
    assert not box.cells.probe("a", 2)
    assert box.kept() == kept
    box.guest.run(f"apt install --yes /srv/medium/first.deb; systemctl enable --now {BOTH}")
    box.assert_works()
    assert box.logged_starts() > starts > 0
