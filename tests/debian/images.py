"""`python -m tests.debian.images DIR/KIND-ARCHITECTURE-RELEASE` makes a guest's files there.

Installing Debian means running its programs, so for another processor it is only unpacked.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from setup import apt
from setup.process import run

_KERNELS = {
    "amd64": "linux-image-amd64",
    "arm64": "linux-image-arm64",
    "armhf": "linux-image-armmp",
}
_MODULES = ("virtio*", "*failover", "dimlib", "macsec", "sch_ingress", "cls_bpf")

# Runs each line that arrives from guest.py as a script in base64.
SHELL = r"""
stty raw -echo
status=0
while printf '\n== status %s\n' $status && read -r line; do
    echo "$line" | base64 -d >/run/script
    sh -e /run/script </dev/null >/run/output 2>&1
    status=$?
    cat /run/output
done
"""
_SHELL_UNIT = """\
[Service]
ExecStart=sh /etc/shell
StandardInput=tty
TTYPath=/dev/ttyS0
[Install]
WantedBy=multi-user.target
"""


def mirrors(release: str) -> list[str]:
    return [f"deb [signed-by={apt.KEYRING}] {each} main" for each in apt.debian_mirrors(release)]


def archive(folder: Path) -> bytes:
    """For an initial RAM disk, which may be several of these in a row."""
    command = "find . | cpio --quiet --create --format=newc --owner=0:0"
    return subprocess.run(["sh", "-c", command], cwd=folder, capture_output=True, check=True).stdout


def installed(architecture: str, release: str, out: Path, work: Path) -> None:
    """The least Debian that boots, with Python, and with `ip` to set up the kernel's MACsec."""
    (work / "shell").write_text(SHELL)
    (work / "shell.service").write_text(_SHELL_UNIT)
    drivers = "*/modules/*/kernel/drivers"
    run(
        *("mmdebstrap", "--variant=minbase", f"--architectures={architecture}"),
        f"--include=systemd-sysv,udev,python3,iproute2,initramfs-tools,{_KERNELS[architecture]}",
        f"--dpkgopt=path-exclude={drivers}/*",
        "--dpkgopt=path-exclude=*/modules/*/kernel/sound/*",
        *(f"--dpkgopt=path-include={drivers}/*/{name}.ko*" for name in _MODULES),
        '--customize-hook=echo "/dev/vda / ext4 defaults 0 0" >"$1/etc/fstab"',
        '--customize-hook=echo guest >"$1/etc/hostname"; : >"$1/etc/resolv.conf"',
        f"--customize-hook=copy-in {work}/shell /etc",
        f"--customize-hook=copy-in {work}/shell.service /etc/systemd/system",
        '--customize-hook=chroot "$1" systemctl enable shell',
        f"--customize-hook=download /vmlinuz {out}/kernel",
        f"--customize-hook=download /initrd.img {out}/initrd",
        *(release, out / "disk.ext2", *mirrors(release)),
    )
    run("resize2fs", "-f", out / "disk.ext2", "1500M")


def unpacked(architecture: str, release: str, out: Path, work: Path) -> None:
    for name in ("bin", "lib", "sbin"):
        (work / "usr" / name).mkdir(parents=True)
        (work / name).symlink_to(f"usr/{name}")
    run(
        *("mmdebstrap", "--mode=chrootless", "--variant=extract", "--skip=check/empty"),
        *(f"--architectures={architecture}", "--include=python3,busybox,kmod,libgcc-s1"),
        *(release, work, *mirrors(release)),
    )
    (out / "root.cpio").write_bytes(archive(work))


def kernel(architecture: str, release: str, out: Path, work: Path) -> None:
    settings = apt.of_debian(work / "apt", release, architecture)
    needs = run("apt-cache", "-c", settings, "depends", _KERNELS[architecture])
    run("apt-get", "-c", settings, "download", re.findall(r"linux-image-\d\S+", needs)[0], cwd=work)
    run("dpkg-deb", "--extract", *work.glob("*.deb"), work / "all")
    shutil.copy(*work.glob("all/boot/vmlinuz-*"), out / "kernel")
    (modules,) = work.glob("all/**/lib/modules/*")
    few = work / "few/lib/modules" / modules.name
    few.mkdir(parents=True)
    for pattern in ("modules.builtin*", *(f"{name}.ko*" for name in _MODULES)):
        for file in modules.rglob(pattern):
            shutil.copy(file, few)
    run("depmod", "--basedir", work / "few", modules.name)
    (work / "few/usr").mkdir()
    (work / "few/lib").rename(work / "few/usr/lib")
    (out / "modules.cpio").write_bytes(archive(work / "few"))


def main() -> None:
    os.environ["PATH"] += ":/usr/sbin:/sbin"
    out = Path(sys.argv[1]).absolute()
    kind, architecture, release = out.name.split("-")
    shutil.rmtree(out, ignore_errors=True)
    out.mkdir(parents=True)
    make = {"installed": installed, "unpacked": unpacked, "kernel": kernel}[kind]
    with tempfile.TemporaryDirectory() as work:
        make(architecture, release, out, Path(work))


if __name__ == "__main__":
    main()
