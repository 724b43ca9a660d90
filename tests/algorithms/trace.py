"""Runs an emulated probe under the hook of tracer.c."""

import ctypes
from typing import NamedTuple

import unicorn
from unicorn import arm_const
from unicorn.unicorn_py3.unicorn import uclib

from tests.algorithms import targets


class Trace(NamedTuple):
    instructions: int
    path: int
    """A hash of the address of each instruction."""
    addresses: int
    """A hash of the address of each access to data."""


class _Shared(ctypes.Structure):
    _fields_ = (
        *((name, ctypes.c_uint64) for name in Trace._fields),
        *((name, ctypes.c_uint32) for name in ("uncached_start", "uncached_size")),
        ("code", ctypes.c_char_p),
        ("read_register", ctypes.c_void_p),
        ("register_ids", ctypes.c_int * 16),
    )


def traced(target, request, uncached=range(0)):
    """The reply and the trace. Addresses in `uncached` are not told apart."""
    hook = ctypes.CDLL(str(targets.built("tracer.so"))).on_instruction
    shared = _Shared(
        uncached_start=uncached.start,
        uncached_size=len(uncached),
        read_register=ctypes.cast(uclib.uc_reg_read, ctypes.c_void_p),
        register_ids=tuple(getattr(arm_const, f"UC_ARM_REG_R{number}") for number in range(16)),
    )

    def install(core):
        start = targets.FLASH_START
        shared.code = bytes(start) + bytes(core.mem_read(start, targets.FLASH_SIZE - start))
        handle = ctypes.byref(ctypes.c_size_t())
        everywhere = ctypes.c_uint64(1), ctypes.c_uint64(0)
        status = uclib.uc_hook_add(
            core._uch, handle, unicorn.UC_HOOK_CODE, hook, ctypes.byref(shared), *everywhere
        )
        assert status == unicorn.UC_ERR_OK

    program = targets.built(f"{target}/probe")
    reply = targets.run_emulated(target.split("-")[0], program, request, install)
    assert shared.instructions and shared.addresses, "the hook did not run"
    return reply, Trace(shared.instructions, shared.path, shared.addresses)
