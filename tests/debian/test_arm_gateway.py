"""An ARM package in a guest with Debian's kernel, as the peer of the amd64 daemon."""

import contextlib
import json
import shutil
from pathlib import Path

import pytest

from ferrule.testbed import links
from ferrule.testbed.namespace import Namespace
from ferrule.testbed.raw_port import RawPort
from tests.debian import images, site
from tests.debian.guest import Cells, Guest, image
from tests.support import cross
from tests.support.command import run
from tests.support.daemons import Box, until

pytestmark = pytest.mark.full

INIT = f"""#!/bin/busybox sh
/bin/busybox mkdir -p /busybox /proc /sys /run /tmp /var/lib
/bin/busybox --install -s /busybox
export PATH=/usr/bin:/usr/sbin:/busybox
mount -t proc proc /proc; mount -t sysfs sysfs /sys; mount -t devtmpfs dev /dev
mount -t tracefs tracefs /sys/kernel/tracing
/sbin/modprobe -a virtio_pci virtio-rng virtio_net
exec </dev/ttyAMA0 >/dev/ttyAMA0
{images.SHELL}
"""
TRACE = "/sys/kernel/tracing"


def ram_disk(work: Path, architecture: str, release: str, kernel: Path) -> Path:
    top = work / "top"
    assert run("dpkg-deb", "--extract", cross.package(architecture), top).returncode == 0
    shutil.rmtree(top / "lib")  # the unit, whose folder would replace the link /lib
    shutil.copytree(work / "site", top / "site")
    (top / "init").write_text(INIT)
    (top / "init").chmod(0o755)
    parts = image(f"unpacked-{architecture}-{release}") / "root.cpio", kernel / "modules.cpio"
    (work / "initrd").write_bytes(b"".join(map(Path.read_bytes, parts)) + images.archive(top))
    return work / "initrd"


@pytest.mark.parametrize(
    ("architecture", "release", "kernel"),
    [
        ("arm64", "bookworm", "arm64-bookworm"),
        ("armhf", "trixie", "armhf-trixie"),
        ("armhf", "bookworm", "arm64-bookworm"),  # as a Raspberry Pi 4 runs a 32-bit system
    ],
)
def test_it_carries_traffic_while_confined(
    architecture: str, release: str, kernel: str, tmp_path: Path
) -> None:
    site.create(tmp_path / "site", {"a": ("eth0", "eth1"), "b": ("plant", "net")})
    files = image(f"kernel-{kernel}")
    initrd = ram_disk(tmp_path, architecture, release, files)
    with contextlib.ExitStack() as stack:
        stack.callback(initrd.unlink)
        space = stack.enter_context(Namespace())
        links.silence(space)
        guest = stack.enter_context(Guest(space, ["cell-a", "net"]))
        guest.boot_emulated(kernel.partition("-")[0], files / "kernel", initrd)
        links.cable(space, "cell-b", space, "plant")
        cells = Cells(*(stack.enter_context(RawPort(f"cell-{side}", space)) for side in "ab"))
        here = Box(space, tmp_path / "site/b.toml", tmp_path / "b.log")
        stack.callback(here.close)
        here.start(environment={"DAEMON_BUILD": str(cross.built("amd64", "ferruled").parent)})
        guest.run("""
            ferrule run /site/a.toml >/run/log 2>&1 &
            until grep -q '^ready ' /run/log; do kill -0 $! || ! cat /run/log; sleep 1; done
        """)
        cells.await_traffic()

        # From here on, the kernel notes each call of the forwarder that ends with EPERM.
        guest.run(f"""
            forwarder=$(grep -l '^Seccomp:.2' /proc/[0-9]*/status)
            ls ${{forwarder%status}}task >{TRACE}/set_event_pid
            echo 'ret == -1' >{TRACE}/events/raw_syscalls/sys_exit/filter
            echo 1 >{TRACE}/events/raw_syscalls/sys_exit/enable
        """)
        cells.assert_carry()
        handshakes = here.status()["peers"][0]["handshakes"]
        guest.run("""
            ferrule rekey /site/a.toml
            sed -i '1i rekey_seconds = 3000' /site/a.toml
            ferrule apply --yes /site/a.toml
        """)
        until(lambda: here.status()["peers"][0]["handshakes"] > handshakes, "new keys")
        cells.assert_carry()
        status = json.loads(guest.run("ferrule status --json /site/a.toml"))
        assert status["real_time"] and status["reloads"] == 1
        assert here.drops() == {}
        assert guest.run(f"sed '/^#/d' {TRACE}/trace") == ""
