"""Times `ferrule learn` on a million frames from 200 devices: `python -m tests.learn.measure`."""

import sys
import tempfile
import time
from pathlib import Path

from tests.support import lines
from tests.support import profinet as pn
from tests.support.command import COMMAND, run

DEVICES = 200
# A child's peak starts at its parent's, so the command gets a small parent.
PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def frames(count):
    """Every 50th is a read, its answer, or LLDP."""
    others = []
    for number in range(DEVICES):
        device, name = lines.device(number), b"device-%d" % number
        answer = pn.rpc(pn.READ, pn.record(0x8009, 1, bytes(200)), kind=pn.RESPONSE)
        others += pn.over_ip(device, lines.CONTROLLER, pn.rpc(pn.READ, pn.read(1)))
        others += pn.over_ip(lines.CONTROLLER, device, answer)
        others.append(pn.lldp(device[:3] + b"\x99" + device[4:], device, name))
    for index in range(count):
        cycle, turn = divmod(index, 2 * DEVICES)
        is_other = index % 50 == 0 and cycle > 10
        cyclic = lines.cyclic(turn // 2, cycle, 64, turn % 2 == 0)
        yield 8000 * cycle + 20 * turn, others[index // 50 % len(others)] if is_other else cyclic


def measure(folder, count):
    """Seconds, and the peak of memory in MB."""
    capture = lines.write(folder / f"{count}.pcap", frames(count))
    start = time.monotonic()
    command = [COMMAND, "learn", folder / f"site{count}", capture]
    result = run(sys.executable, "-c", PEAK, *command, check=True)
    return time.monotonic() - start, int(result.stdout) / 1024


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print("{:.1f} s and {:.0f} MB".format(*measure(Path(scratch), 1_000_000)))
