"""A virtual machine. Its only cables are taps in a namespace, and a serial line with a shell."""

import base64
import contextlib
import fcntl
import os
import select
import signal
import socket
import struct
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ferrule.testbed import links
from ferrule.testbed.namespace import Namespace
from ferrule.testbed.raw_port import RawPort
from tests.support import cross
from tests.support.daemons import OTHER, cyclic, frame

PATIENCE = 900  # seconds; the processor is emulated, and only a failing test waits that long

_MACHINES = {
    "arm64": "qemu-system-aarch64 -machine virt -cpu cortex-a53",
    "armhf": "qemu-system-arm -machine virt,highmem=off -cpu cortex-a7",
}
_TUNSETIFF, _TUNSETPERSIST, _TAP_NO_PI = 0x400454CA, 0x400454CB, 0x1002  # <linux/if_tun.h>
_END = b"\n== status "


def image(name: str) -> Path:
    return cross.existing(cross.BUILD / "guests" / name / "made").parent


def _stop(machine: subprocess.Popen[bytes]) -> None:
    if machine.poll() is None:
        os.killpg(machine.pid, signal.SIGKILL)
        machine.wait()


class Guest(contextlib.ExitStack):
    """Its interfaces lead to the taps, in their order."""

    def __init__(self, space: Namespace, taps: Sequence[str]) -> None:
        super().__init__()
        self._space, self._taps = space, taps
        links.configure(space, self._make_taps)

    def _make_taps(self, route: Any) -> None:
        """Ours, so that they outlast a reboot."""
        for tap in self._taps:
            with open("/dev/net/tun", "rb") as tun:
                fcntl.ioctl(tun, _TUNSETIFF, struct.pack("16sH22x", tap.encode(), _TAP_NO_PI))
                fcntl.ioctl(tun, _TUNSETPERSIST, 1)
            route.link("set", ifname=tap, state="up")

    def boot_emulated(self, architecture: str, kernel: Path, initrd: Path) -> None:
        """Under QEMU, with the interfaces eth0, eth1 and so on."""
        command = [*_MACHINES[architecture].split(), "-m", "1024", "-nodefaults"]
        command += ["-display", "none", "-chardev", "socket,id=line,fd={line}"]
        command += ["-serial", "chardev:line", "-device", "virtio-rng-pci"]
        for tap in self._taps:
            command += ["-netdev", f"tap,id={tap},ifname={tap},script=no,downscript=no"]
            command += ["-device", f"virtio-net-pci,netdev={tap},romfile="]
        self._boot([*command, "-kernel", kernel, "-initrd", initrd, "-append", "loglevel=1"])

    def boot_user_mode(self, disk: Path, medium: Path, work: Path) -> None:
        """As User-Mode Linux, in which Python is not slowed, with vec0, vec1 and so on."""
        command = ["linux.uml", "mem=1024M", f"uml_dir={work}", "con=null"]
        command += ["ssl0=fd:{line},fd:{line}"]
        command += [f"ubd0={work}/disk", f"ubd1r={medium}", "root=/dev/ubda", "rw"]
        command += [
            f"vec{n}:transport=tap,ifname={tap},mtu=1504" for n, tap in enumerate(self._taps)
        ]
        # With its own copy-on-write files, this kernel reads wrong blocks after a reboot.
        subprocess.run(["cp", "--sparse=always", disk, work / "disk"], check=True)
        self.callback((work / "disk").unlink)
        self._boot([*command, f"systemd.default_timeout_start_sec={PATIENCE}"])

    def reboot(self) -> None:
        """By way of power-off: across its own reboot, User-Mode Linux keeps the taps busy."""
        self.begin("systemctl poweroff")
        self._machine.wait(PATIENCE)
        self._boot(self._command)

    def _boot(self, command: Sequence[str | Path]) -> None:
        """`{line}` in the command stands for the serial line's descriptor."""
        self._command = command
        self._line, far_end = socket.socketpair()
        self.enter_context(self._line).settimeout(PATIENCE)
        with far_end:
            self._machine = self._space.popen(
                [str(word).replace("{line}", str(far_end.fileno())) for word in command],
                pass_fds=[far_end.fileno()],
                stdin=subprocess.DEVNULL,
                process_group=0,
            )
        self.callback(_stop, self._machine)
        self.await_shell()

    def await_shell(self) -> tuple[int, str]:
        received = b""
        while _END not in received or not received.endswith(b"\n") or received.endswith(_END):
            try:
                more = self._line.recv(1 << 16)
            except TimeoutError:
                more = b""
            assert more, f"the guest does not answer:\n{received.decode(errors='replace')}"
            received += more
        output, _, status = received.rpartition(_END)
        return int(status.split()[0]), output.decode(errors="replace")

    def begin(self, script: str) -> None:
        self._line.sendall(base64.b64encode(script.encode()) + b"\n")

    def is_done(self) -> bool:
        return bool(select.select([self._line], [], [], 0)[0])

    def finish(self) -> str:
        status, output = self.await_shell()
        assert status == 0, output
        return output

    def run(self, script: str) -> str:
        self.begin(script)
        return self.finish()


class Cells:
    """The test's ports on the plant sides of the gateways `a` and `b`."""

    def __init__(self, a: RawPort, b: RawPort) -> None:
        self.ports = {"a": a, "b": b}
        self._number = 0

    def passes(self, side: str, data: bytes, seconds: float) -> bool:
        far = self.ports[OTHER[side]]
        self.ports[side].send(data)
        deadline = time.monotonic() + seconds
        while data not in far.arrived():
            if not select.select([far], [], [], max(0, deadline - time.monotonic()))[0]:
                return False
        return True

    def probe(self, side: str, seconds: float) -> bool:
        self._number += 1
        return self.passes(side, cyclic(side, self._number), seconds)

    def await_traffic(self) -> None:
        deadline = time.monotonic() + PATIENCE
        while not (self.probe("a", 0.5) and self.probe("b", 0.5)):
            assert time.monotonic() < deadline, "no frame gets through"

    def assert_carry(self) -> None:
        """Both ways: cyclic frames, and others up to those that go in fragments."""
        for side in "ab":
            for size in (60, 61, 333, 1464, 1514):
                assert self.probe(side, 30)
                assert self.passes(side, frame(side, self._number, size), 30)
