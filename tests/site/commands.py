"""Runs a command in a forked process, which a signal can hit at any file operation or datagram."""

import itertools
import os
import socket
import sys
import tempfile
import traceback
from dataclasses import dataclass

import ferrule.manage.actions
import ferrule.manage.apply
import ferrule.manage.log_view
import ferrule.manage.rotate
import ferrule.manage.survey
import ferrule.site.check
import ferrule.site.membership  # noqa: F401 (so that no child has to import these)
from ferrule import cli

_CHANGES = {"os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.chmod", "os.chown"}


@dataclass
class Outcome:
    status: int
    said: str
    was_hit: bool


def _arm(step, number, report):
    """Just before its step-th operation, from 0, the process sends itself that signal."""
    steps = itertools.count()

    def count():
        if next(steps) == step:
            os.write(report, b"!")
            os.kill(os.getpid(), number)

    def audit(event, arguments):
        if event in _CHANGES or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)):
            count()

    def counted(function):
        return lambda *arguments: (count(), function(*arguments))[1]

    os.fsync = counted(os.fsync)
    socket.socket.send = counted(socket.socket.send)
    sys.addaudithook(audit)


def start(*arguments, hit=None, prepare=lambda: None):
    """Gives a function that waits for the outcome. `hit` is a step and a signal."""
    output, report = tempfile.TemporaryFile("w+"), tempfile.TemporaryFile()  # noqa: SIM115
    if not (pid := os.fork()):
        status = 99
        try:
            sys.stdout = sys.stderr = output
            sys.argv = ["ferrule", *map(str, arguments)]
            prepare()
            if hit:
                _arm(*hit, report.fileno())
            cli.main()
        except SystemExit as stop:
            status = stop.code or 0
        except KeyboardInterrupt:
            status = 130
        except BaseException:
            traceback.print_exc()
        finally:
            output.flush()
            os._exit(status)

    def wait():
        status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        with output, report:
            output.seek(0)
            outcome = Outcome(status, output.read(), os.fstat(report.fileno()).st_size > 0)
        assert "Traceback" not in outcome.said, outcome.said
        return outcome

    return wait


def run(*arguments, status=0, **options):
    outcome = start(*arguments, **options)()
    assert status is None or outcome.status == status, outcome.said
    return outcome
