"""The README's two commands in a bare Debian 13, as an ordinary user with sudo."""

import os
import shlex
import subprocess
from pathlib import Path

import pytest

from ferrule import paths
from tests.debian import images

# What a network that inspects TLS, or has a proxy, needs.
INHERITED = ("SSL_CERT_FILE", "PIP_CERT", "NODE_EXTRA_CA_CERTS", "http_proxy", "https_proxy")
CERTIFICATES = Path("/usr/local/share/ca-certificates")
ALLOWED_SKIPS = ("CAPTURES=folder", "made with another compiler")

# Not chroot, in which Linux allows no user namespace. Whatever it starts ends with it.
ENTER = """
root=$1; shift
mount --rbind "$root" "$root"; mount -t proc proc "$root/proc"; mount --rbind /dev "$root/dev"
cd "$root"; pivot_root . mnt; umount --lazy /mnt
useradd --user-group user; chown -R user: /home/user
echo 'user ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/user
cd /home/user/ferrule
setpriv --reuid user --regid user --init-groups env -i "$@"
"""


@pytest.mark.full
def test_make_demo_and_make_test(tmp_path: Path) -> None:
    source = tmp_path / "source.tar"
    pack = 'git ls-files -coz --exclude-standard | tar --null -T - --ignore-failed-read -cf "$0"'
    subprocess.run(["sh", "-c", pack, source], cwd=paths.root(), check=True)
    environment = [f"{name}={os.environ[name]}" for name in INHERITED if name in os.environ]
    environment += ["HOME=/home/user", "PATH=/usr/bin:/bin", "LANG=C.UTF-8"]
    user = [*environment, "sh", "-c", "make demo && make test"]
    enter = f'unshare --mount --pid --fork --kill-child sh -ec {shlex.quote(ENTER)} - "$1"'
    hooks = [
        f'mkdir -p "$1/home/user/ferrule" "$1{CERTIFICATES}"',
        *(f"copy-in {file} {CERTIFICATES}" for file in CERTIFICATES.glob("*.crt")),
        "upload /etc/hosts /etc/hosts",
        f"tar-in {source} /home/user/ferrule",
        f"{enter} {shlex.join(user)}",
    ]
    result = subprocess.run(
        [
            *("mmdebstrap", "--variant=minbase", "--include=sudo,make"),
            *(f"--customize-hook={hook}" for hook in hooks),
            *("trixie", "/dev/null", *images.mirrors("trixie")),
        ],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=2 * 3600,
    )
    print(result.stdout[-8000:])
    assert result.returncode == 0
    assert "using sudo for apt-get" in result.stdout and " passed" in result.stdout
    skipped = [line for line in result.stdout.splitlines() if line.startswith("SKIPPED")]
    assert all(line.endswith(ALLOWED_SKIPS) for line in skipped)
