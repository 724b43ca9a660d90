"""The command line. Commands import what they need, so that --help is instant."""

import io
import signal
import sys
from importlib import import_module

from ferrule.cli.app import app as _app
from ferrule.errors import FerruleError

# Each of these registers its commands, and --help lists them in this order.
for _module in (
    "learn",
    "site",
    "board",
    "gateway",
    "manage",
    "lab",
    "replay",
    "verify",
    "decrypt",
    "bench",
    "recommend",
    "doctor",
):
    import_module(f"{__name__}.{_module}")


_STOPS = ("SIGTERM", "SIGHUP", "SIGBREAK")  # No system has all three.


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows would give a file or a pipe its local code page.
            encoding = "utf-8" if sys.platform == "win32" else None
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    # Unwind as for Ctrl-C, so that the emulator stops and nothing is left half written.
    for number in (each for each in signal.Signals if each.name in _STOPS):
        if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, lambda number, _: sys.exit(128 + number))
    try:
        _app(prog_name="ferrule")
    except FerruleError as error:
        from ferrule import terminal

        terminal.error(str(error))
        sys.exit(error.exit_status)
