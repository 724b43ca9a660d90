"""Sends cases to probe.c, on the host or on an emulated processor, and checks what comes back."""

import io
import random
import subprocess
from dataclasses import dataclass

import pytest
from elftools.elf.elffile import ELFFile
from unicorn import UC_ARCH_ARM, UC_MODE_THUMB, UC_PROT_EXEC, UC_PROT_READ, UC_PROT_WRITE, Uc
from unicorn import arm_const as arm

from ferrule import paths
from ferrule.config import suites
from tests.algorithms.case import Case, brief
from tests.support import cross

BUILD = paths.root() / "build/algorithms"
# build.mk has the same two lists, but for Linux on ARM, which tests/debian/build.mk builds.
TARGETS = ["host-sanitized", "m7-O2", "m3-Os"]
FULL_TARGETS = ["host-plain", "m7-Os", "m4-O2", "m3-O2", "linux-arm64", "linux-armhf"]
REFERENCE = "m7-reference"
TIMEOUT_SECONDS = 300
STALE = b"\xa5"

every_target = pytest.mark.parametrize(
    "target", TARGETS + [pytest.param(target, marks=pytest.mark.full) for target in FULL_TARGETS]
)

CPUS = {cpu: getattr(arm, f"UC_CPU_ARM_CORTEX_{cpu.upper()}") for cpu in ("m3", "m4", "m7")}
FLASH_START = 0x1000
FLASH_SIZE = 1 << 20
RETURN = FLASH_SIZE - 4
RAM = 0x2000_0000  # data, then the heap
STACK = 0x1000_0000
STACK_SIZE = 1 << 16
MESSAGES = 0x6000_0000


def built(name):
    path = BUILD / name
    assert path.is_file(), f"there is no {path}: run `make algorithm-tests` (or -full)"
    return path


def run_on_host(program, requests, emulator=()):
    command = [*emulator, program, str(len(requests))]
    done = subprocess.run(command, input=requests, capture_output=True, timeout=TIMEOUT_SECONDS)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout


def run_emulated(cpu, program, requests, prepare=lambda core: None):
    # With UC_MODE_MCLASS, Unicorn would run a Cortex-M33 whatever the model.
    core = Uc(UC_ARCH_ARM, UC_MODE_THUMB)
    core.ctl_set_cpu_model(CPUS[cpu])
    room = ((len(requests) >> 20) + 1) << 20
    core.mem_map(FLASH_START, FLASH_SIZE - FLASH_START, UC_PROT_READ | UC_PROT_EXEC)
    for start, size in (STACK, STACK_SIZE), (RAM, room + (1 << 20)), (MESSAGES, 2 * room):
        core.mem_map(start, size, UC_PROT_READ | UC_PROT_WRITE)
    image = ELFFile(io.BytesIO(program.read_bytes()))
    for segment in image.iter_segments("PT_LOAD"):
        core.mem_write(segment["p_vaddr"], segment.data())
    core.mem_write(MESSAGES, requests)
    core.reg_write(arm.UC_ARM_REG_R0, MESSAGES)
    core.reg_write(arm.UC_ARM_REG_R1, len(requests))
    core.reg_write(arm.UC_ARM_REG_R2, MESSAGES + room)
    core.reg_write(arm.UC_ARM_REG_SP, STACK + STACK_SIZE)
    core.reg_write(arm.UC_ARM_REG_LR, RETURN | 1)
    prepare(core)
    core.emu_start(image["e_entry"], RETURN, timeout=TIMEOUT_SECONDS * 10**6)
    assert core.reg_read(arm.UC_ARM_REG_PC) == RETURN, "the probe did not return"
    return bytes(core.mem_read(MESSAGES + room, core.reg_read(arm.UC_ARM_REG_R0)))


def run(target, requests, program=None):
    if target.startswith("linux-"):
        _, architecture, *libcrypto = target.split("-")
        emulator = cross.emulator(architecture, libraries=bool(libcrypto))
        return run_on_host(cross.built(architecture, "probe"), requests, emulator)
    program = program or built(f"{target}/probe")
    cpu = target.split("-")[0]
    if cpu == "host":
        return run_on_host(program, requests)
    return run_emulated(cpu, program, requests)


def field(data):
    return len(data).to_bytes(4, "big") + data


@dataclass(frozen=True)
class Call:
    """An operation of the probe that has no suite, and answers with `room` bytes."""

    operation: str
    key: bytes
    room: int
    text: bytes = b""

    def request(self, placement):
        buffers = self.key, b"", b"", self.text, b"", STALE * self.room
        head = field(self.operation.encode()) + field(b"aes128-gcm") + bytes([False, True])
        return head + b"".join(bytes([placement.randrange(8)]) + field(data) for data in buffers)


def call(target, calls):
    """The answer to each, or None if it is refused."""
    calls, placement = list(calls), random.Random(target)
    replies = io.BytesIO(run(target, b"".join(each.request(placement) for each in calls)))
    read = [(replies.read(1 + len(each.text))[0], replies.read(each.room)) for each in calls]
    return [answer if succeeded else None for succeeded, answer in read]


@dataclass
class Exchange:
    case: Case
    what: str
    suite: suites.Suite
    opens: bool
    text: bytes
    icv: bytes
    expected: bytes
    """Whether it succeeded, the output, and the ICV."""

    def request(self, placement):
        """Each buffer is at a random alignment, and half the requests are in place."""
        case = self.case
        in_place = placement.getrandbits(1) or case.only_authenticates
        out = b"" if in_place else STALE * len(self.text)
        self.what += " in place" if in_place else ""
        buffers = case.key, case.nonce, case.aad, self.text, out, self.icv
        return b"".join(
            [
                field(case.operation.encode()) + field(self.suite.name.encode()),
                bytes([self.opens, in_place]),
                *(bytes([placement.randrange(8)]) + field(data) for data in buffers),
            ]
        )


def exchanges(case):
    """What a probe is asked, to show that it agrees with one case."""
    blank = STALE * len(case.icv)

    def exchange(what, opens, text, icv, expected, suite=case.suite):
        return Exchange(case, what, suite, opens, text, icv, expected)

    if case.only_authenticates:
        # A MAC has room for the longest ICV, of which it owes only its own size.
        yield exchange("tag", False, case.plain, STALE * 16, b"\1" + case.plain + case.icv)
        return
    sealed = b"\1" + case.sealed + case.icv
    yield exchange("seal", False, case.plain, blank, sealed)
    if case.operation == "ecb":
        forward = suites.find(case.suite.name.replace("-cbc+", "-ctr+"))
        yield exchange("seal without the inverse", False, case.plain, blank, sealed, forward)
    checks_icv = case.operation in ("suite", "handshake-gcm")
    given = case.icv if checks_icv else blank
    yield exchange("open", True, case.sealed, given, b"\1" + case.plain + case.icv)
    if checks_icv:
        forged = case.icv[:-1] + bytes([case.icv[-1] ^ 0x80])
        yield exchange("forgery", True, case.sealed, forged, bytes(1 + len(case.plain)) + forged)


def check(target, cases, program=None):
    """Fail, naming the first difference, unless the target agrees with each case both ways."""
    assert cases
    asked = [exchange for case in cases for exchange in exchanges(case)]
    placement = random.Random(target)
    replies = io.BytesIO(run(target, b"".join(each.request(placement) for each in asked), program))
    for each in asked:
        reply = replies.read(1 + len(each.text) + len(each.icv))[: len(each.expected)]
        if reply != each.expected:
            pytest.fail(
                f"{target} differs: {each.what}, {each.case}\n"
                f"  expected {brief(each.expected)}\n  received {brief(reply)}",
                pytrace=False,
            )
    assert not replies.read()
