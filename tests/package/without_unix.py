"""The command line, in a Python that has lost what Windows lacks. Run it as a script."""

import os
import signal
import socket
import sys
import sysconfig

# These know both systems, and on this one they need what is taken from the rest.
import asyncio  # isort: skip # noqa: F401
import subprocess  # isort: skip # noqa: F401
import serial  # isort: skip # noqa: F401

MODULES = "fcntl grp pty pwd readline resource syslog termios tty pyroute2 rattler"
NAMES = {
    os: """chown fchown lchown fchmod chroot getuid geteuid getgid getegid getgroups setuid setgid
        fork forkpty wait wait3 wait4 killpg setsid getpgid setpgid nice uname sysconf getloadavg
        mkfifo mknod openpty ttyname pipe2 pread pwrite sendfile lockf fdatasync sync statvfs
        sched_getaffinity sched_setaffinity pidfd_open memfd_create eventfd register_at_fork
        getxattr setxattr listxattr O_DIRECTORY O_NOFOLLOW O_CLOEXEC O_SYNC O_PATH O_TMPFILE""",
    signal: """SIGHUP SIGKILL SIGQUIT SIGPIPE SIGALRM SIGCHLD SIGUSR1 SIGUSR2 SIGSTOP SIGCONT
        SIGWINCH alarm pause setitimer sigwait pthread_kill pthread_sigmask""",
    socket: "AF_UNIX AF_PACKET AF_NETLINK SO_REUSEPORT SO_PEERCRED MSG_DONTWAIT send_fds recv_fds",
}

if __name__ == "__main__":
    sys.modules.update(dict.fromkeys(MODULES.split()))
    for module, names in NAMES.items():
        for name in names.split():
            delattr(module, name)
    os.environ["NUMPY_MADVISE_HUGEPAGE"] = "0"  # or it asks uname(), as this is Linux
    sysconfig.get_config_vars()  # It finds them by the real platform's name.
    sys.platform = os.environ.get("PLATFORM", sys.platform)

    from ferrule import cli

    cli.main()
