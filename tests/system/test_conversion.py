"""A line of which only a part is protected, and its way to being protected whole."""

import itertools
from dataclasses import dataclass, field

import pytest

from tests.support.daemons import own_warnings
from tests.support.lab import CYCLIC, Lab, Site, Tap, frame, station

CONTROLLER, PROTECTED, LEGACY = station(0), station(1), station(2)
_LOST_AFTER = 3  # seconds; a frame that comes later still counts as delivered


@dataclass
class Stream:
    """One direction of a connection."""

    sender: Tap
    receiver: Tap
    addresses: bytes
    sent: list = field(default_factory=list)

    def lost(self):
        return [data for data in self.sent if data not in self.receiver.received]

    def in_clear(self, cable):
        """For each frame, whether it could be read on the cable."""
        seen = set(cable.received)
        return [data in seen for data in self.sent]


def connection(plc, cell, device):
    return [Stream(plc, cell, device + CONTROLLER), Stream(cell, plc, CONTROLLER + device)]


class Traffic:
    """A cycle starts when the last has arrived, so a busy machine loses no more than a fast one."""

    def __init__(self, lab):
        self._lab, self._numbers = lab, itertools.count()

    def cycle(self, streams, count=1):
        for _ in range(count):
            text = b"cycle %d" % next(self._numbers)
            for stream in streams:
                stream.sent.append(frame(stream.addresses, b"", text, CYCLIC))
                stream.sender.send(stream.sent[-1])
            self._lab.happens(
                lambda: all(s.sent[-1] in s.receiver.received for s in streams), _LOST_AFTER
            )

    def settle(self, streams):
        """Frames keep their order, so all that were not lost have arrived after this."""
        self.cycle(streams)
        self._lab.until(lambda: all(s.sent[-1] in s.receiver.received for s in streams), "a cycle")

    def reload(self, streams, done):
        self._lab.reload()
        for _ in range(2000):
            self.cycle(streams)
            if done():
                self.cycle(streams, 20)
                return self.settle(streams)
        raise AssertionError("the reload had no effect")


def test_one_protected_and_one_unprotected_cell(tmp_path):
    site = Site(tmp_path, "plc", "cell")
    site.append("plc", f'[[rule]]\nname = "old"\naction = "bypass"\naddress = "{LEGACY.hex(":")}"')
    with Lab(site) as lab:
        plc, outside, cable = lab.tap("plc"), lab.tap("@open"), lab.tap("@switch")
        protected = connection(plc, lab.tap("cell"), PROTECTED)
        legacy = connection(plc, outside, LEGACY)
        traffic = Traffic(lab)
        traffic.cycle(protected + legacy, 50)
        traffic.settle(protected + legacy)

        # The rule is for one station, and lets nobody else in, even to talk to that station.
        def refused():
            drops = lab.status("plc")["drops"]
            return drops["unprotected"] + drops["station_conflict"]

        before = refused()
        outside.send(frame(CONTROLLER, station(3), b"intruder"))
        outside.send(frame(CONTROLLER, PROTECTED, b"intruder"))
        lab.until(lambda: refused() >= before + 2, "two refusals")
        assert "BYPASS is on" in lab.status("plc")["warnings"][0]

    assert not any(stream.lost() for stream in protected + legacy)
    assert not any(any(stream.in_clear(cable)) for stream in protected)
    assert all(all(stream.in_clear(cable)) for stream in legacy)
    assert b"intruder" not in b"".join(plc.received)


@pytest.mark.full
def test_a_cell_is_converted_under_cyclic_traffic(tmp_path):
    """By edits and reloads, with a hub that monitors one peer."""
    site = Site(tmp_path, "plc", "cell1", "cell2")
    site.set_for_peer("plc", "cell2", f'stations = ["{LEGACY.hex(":")}"]\nmonitor = true')
    site.set("cell2", "monitor = true")
    with Lab(site) as lab:
        traffic = Traffic(lab)
        plc, outside, cable = lab.tap("plc"), lab.tap("@open"), lab.tap("@switch")
        protected = connection(plc, lab.tap("cell1"), PROTECTED)

        # The second cell is still plugged straight into the switch.
        lab.run("@switch", "ip", "link", "set", "port3", "down")
        lab.await_log("plc: peer cell2 down")
        direct = connection(plc, outside, LEGACY)
        traffic.cycle(protected + direct, 30)
        traffic.settle(protected + direct)

        # Its gateway goes into the cable.
        lab.run("@switch", "sh", "-c", "ip link set port4 down && ip link set port3 up")
        lab.await_log("All links are secured", 2)
        converted = connection(plc, lab.tap("cell2"), LEGACY)
        traffic.cycle(protected + converted, 30)
        traffic.settle(protected + converted)
        assert lab.peer("plc", "cell2")["in_clear"]
        assert lab.status("plc")["would_drop"]["unprotected"] >= 60
        assert all(all(s.in_clear(cable)) and not s.lost() for s in direct + converted)

        site.replace("plc", "\nmonitor = true", "")
        traffic.reload(protected + converted, lambda: not lab.peer("cell2", "plc")["in_clear"])
        site.replace("cell2", "\nmonitor = true", "")
        traffic.reload(protected + converted, lambda: not lab.status("cell2")["monitor"])
        assert own_warnings(lab.status("cell2")) == []
        warnings = own_warnings(lab.status("plc"))

    # A frame that was on the cable is refused like a forged one, and only then is there a warning.
    assert len(warnings) == len(converted[1].lost())
    assert all(text.endswith("its link has just left monitor mode") for text in warnings)
    for stream in protected:
        assert not stream.lost() and not any(stream.in_clear(cable))
    for stream in converted:
        assert len(stream.lost()) <= 1  # the one that was on the cable
        in_clear = stream.in_clear(cable)
        assert in_clear == sorted(in_clear, reverse=True)  # never back
        assert not any(in_clear[-40:])
