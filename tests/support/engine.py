"""The C engine behind the interface of the reference's Endpoint, in simulated time."""

import ctypes as c
import os
from collections import Counter
from functools import cache
from itertools import count, takewhile

from ferrule import paths
from ferrule.config import binary, keys

PLANT, NETWORK = 0, 1
_FRAME_MAX = 1518
_TIME = c.c_uint64
_POINTER = c.c_void_p
_RANDOM = c.CFUNCTYPE(c.c_bool, _POINTER, _POINTER, c.c_size_t)


class _Platform(c.Structure):
    _fields_ = (
        ("random", _RANDOM),
        ("context", _POINTER),
        ("urgent_queue_size", c.c_size_t),
        ("bulk_queue_size", c.c_size_t),
        ("reassemblies", c.c_size_t),
        ("plant_bulk_queue_size", c.c_size_t),
        ("stations", c.c_size_t),
        ("log_key", _POINTER),
        ("previous", _POINTER),
        ("revoked", _POINTER),
        ("checked", c.c_bool),
    )


class _PeerStatus(c.Structure):
    _fields_ = (
        ("name", c.c_char_p),
        ("secured", c.c_bool),
        ("suite", c.c_char_p),
        ("error", c.c_char_p),
        ("key_age", _TIME),
        ("handshakes", c.c_uint32),
        ("frames_sent", c.c_uint64),
        ("frames_received", c.c_uint64),
        ("rest", c.c_uint64 * 16),  # more than the fields that no test reads need
    )


# The result, then the parameters.
_PROTOTYPES = {
    "frl_config_parse": (c.c_int, _POINTER, c.c_char_p, c.c_size_t),
    "frl_drop_is_harmless": (c.c_bool, c.c_int),
    "frl_drop_name": (c.c_char_p, c.c_int),
    "frl_error_text": (c.c_char_p, c.c_int),
    "frl_gateway_drops": (c.c_uint64, _POINTER, c.c_int),
    "frl_gateway_finish_job": (None, _POINTER, _POINTER, _TIME),
    "frl_gateway_init": (c.c_int, _POINTER, _POINTER, c.c_size_t, _POINTER, c.c_char_p, _POINTER),
    "frl_gateway_peer": (c.c_bool, _POINTER, c.c_size_t, _TIME, _POINTER),
    "frl_gateway_pending": (c.c_int, _POINTER, c.c_int),
    "frl_gateway_receive": (None, _POINTER, c.c_int, c.c_char_p, c.c_size_t, _TIME),
    "frl_gateway_size": (c.c_size_t, _POINTER, _POINTER),
    "frl_gateway_take_job": (_POINTER, _POINTER, _TIME),
    "frl_gateway_tick": (_TIME, _POINTER, _TIME),
    "frl_gateway_transmit": (c.c_size_t, _POINTER, c.c_int, _POINTER, _TIME),
    "frl_job_run": (None, _POINTER),
    "frl_p256_ecdh": (c.c_bool, c.c_char_p, c.c_char_p, _POINTER),
    "frl_warning": (c.c_char_p, c.c_char_p, c.c_size_t),
}


@cache
def _library():
    path = paths.root() / os.environ.get("BUILD", "build") / "host/libferrule.so"
    assert path.is_file(), f"there is no {path}: run `make c-tests`"
    library = c.CDLL(str(path))
    for name, (result, *parameters) in _PROTOTYPES.items():
        function = getattr(library, name)
        function.restype, function.argtypes = result, parameters
    return library


@cache
def _drop_names():
    return [name.decode() for name in takewhile(bool, map(_library().frl_drop_name, count(1)))]


@_RANDOM
def _random(_context, out, size):
    c.memmove(out, os.urandom(size), size)
    return True


def multiplies(point):
    """Whether the engine's ECDH takes this point."""
    return _library().frl_p256_ecdh(b"\1" * 32, point, c.create_string_buffer(32))


def harmless_drops():
    numbered = enumerate(_drop_names(), 1)
    return {name for number, name in numbered if _library().frl_drop_is_harmless(number)}


def warnings():
    """The words of each warning, for a summary in which every flag and count is set but `ring`."""
    summary = (b"\1" * 64).ljust(512, b"\0")
    texts = (_library().frl_warning(summary, index) for index in count())
    return [text.decode() for text in takewhile(bool, texts)]


class Engine:
    """`jobs` counts the pieces of public-key work, each of which takes `job_time`."""

    def __init__(self, gateway, job_time=0, reassemblies=4):
        self.to_plant, self.to_network = [], []
        self.jobs, self.job_time = 0, job_time
        self._job = self._job_due = None
        self._c = _library()
        self._frame = c.create_string_buffer(_FRAME_MAX)

        compiled = binary.compile_config(gateway.config)
        config = (c.c_uint64 * 64)()  # opaque here, and more than an frl_config needs
        self._check(self._c.frl_config_parse(config, compiled, len(compiled)))
        platform = c.byref(_Platform(_random, None, 8192, 8192, reassemblies))
        size = self._c.frl_gateway_size(config, platform)
        self._memory = (c.c_uint64 * (size // 8 + 1))()
        self._gateway = _POINTER()
        key = keys.private_bytes(gateway.key)
        self._check(
            self._c.frl_gateway_init(
                c.byref(self._gateway), self._memory, size, config, key, platform
            )
        )

    def from_plant(self, frame, now):
        self._c.frl_gateway_receive(self._gateway, PLANT, frame, len(frame), now)

    def from_network(self, frame, now):
        self._c.frl_gateway_receive(self._gateway, NETWORK, frame, len(frame), now)

    def tick(self, now):
        """Run the loop of gateway.h until it is idle, and return when to run it again."""
        while True:
            due = self._c.frl_gateway_tick(self._gateway, now)
            if not (self._transmit(now) or self._work(now)):
                return min(due, self._job_due) if self._job else due

    @property
    def drops(self):
        counts = enumerate(_drop_names(), 1)
        return +Counter({name: self._c.frl_gateway_drops(self._gateway, i) for i, name in counts})

    @property
    def handshakes(self):
        return self.status(0).handshakes

    def secured(self, now):
        return self.status(now).secured

    def status(self, now, peer=0):
        status = _PeerStatus()
        assert self._c.frl_gateway_peer(self._gateway, peer, now, c.byref(status))
        return status

    def _transmit(self, now):
        busy = False
        for port, frames in ((PLANT, self.to_plant), (NETWORK, self.to_network)):
            while self._c.frl_gateway_pending(self._gateway, port):
                busy = True
                if size := self._c.frl_gateway_transmit(self._gateway, port, self._frame, now):
                    frames.append(self._frame[:size])
        return busy

    def _work(self, now):
        if not self._job:
            self._job = self._c.frl_gateway_take_job(self._gateway, now)
            self._job_due = now + self.job_time
            self.jobs += bool(self._job)
        if not self._job or now < self._job_due:
            return False
        self._c.frl_job_run(self._job)
        self._c.frl_gateway_finish_job(self._gateway, self._job, now)
        self._job = None
        return True

    def _check(self, error):
        assert error == 0, self._c.frl_error_text(error)
