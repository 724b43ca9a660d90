"""Each mistake that stops a line is named, with its address, by a board and by the daemon."""

from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pytest

from ferrule.manage import status, status_view, survey
from ferrule.testbed import MS, SECOND, Port, changed, make_gateways, make_pair
from ferrule.testbed.boards import Boards
from ferrule.testbed.daemons import Daemons
from tests.support.boards import board
from tests.support.daemons import shell
from tests.support.desk import managed, managed_board
from tests.support.lab import CYCLIC, frame, station

PLC, ONE, TWO, TYPO = map(station, (1, 2, 3, 0x20))
STAR = {"hub": ["cell1", "cell2"], "cell1": ["hub"], "cell2": ["hub"]}


class Plant:
    """Gateways around a switch that learns. Those in `swapped` have their plant port on it."""

    def __init__(self, rig, gateways, swapped=()):
        self.rig, self.learned = rig, {}
        self.uplinks = {name: Port.PLANT if name in swapped else Port.NETWORK for name in gateways}
        rig.open(gateways)

    def run(self, span_ns):
        end = self.rig.now_ns + span_ns
        while self.rig.now_ns < end:
            for name, port, data in self.rig.step(10 * MS):
                if port is self.uplinks[name]:
                    self.learned[data[6:12]] = name
                    known = self.learned.get(data[:6])
                    for other in {known} - {name} if known else set(self.uplinks) - {name}:
                        self.rig.send(other, self.uplinks[other], data)

    def said(self, name):
        """A board is asked on its console, which has the words that its status has."""
        if isinstance(self.rig, Boards):
            found = self.rig.boards[name].status()
            return [*found.warnings, *(f"{p} is down: {e}" for p, e in found.peer_errors.items())]
        found = status.complete(self.rig.status(name))
        return found["problems"] + found["warnings"]

    def hear(self, name, *words, sending=()):
        """Runs, and sends those frames into plant ports, until one sentence has all the words."""
        for _ in range(60):
            for sender, data in sending:
                self.rig.send(sender, Port.PLANT, data)
            self.run(SECOND // 5)
            if any(all(word in text for word in words) for text in self.said(name)):
                return
        pytest.fail(f"{name} says {self.said(name)}")


@pytest.fixture(params=["stm32", "linux"])
def start(request, namespaces):
    @contextmanager
    def started(gateways, **options):
        rig = Boards(gateways, ["aes128-gcm"]) if request.param == "stm32" else Daemons(gateways)
        with rig:
            yield Plant(rig, gateways, **options)

    return started


def pinned(hub, **stations):
    peers = (replace(peer, stations=tuple(stations[peer.name])) for peer in hub.config.peers)
    return changed(hub, peers=tuple(peers))


def cyclic(to, source):
    return frame(to, source, head=CYCLIC)


@pytest.mark.full(but=["linux"])
def test_a_mistyped_pin_and_crossed_files(start):
    gateways = make_gateways(STAR)
    gateways["hub"] = pinned(gateways["hub"], cell1=[TYPO], cell2=[TWO])
    with start(gateways) as plant:
        sending = [("cell1", cyclic(PLC, ONE)), ("cell1", cyclic(PLC, TWO))]
        sending.append(("hub", cyclic(ONE, PLC)))
        one, two = ONE.hex(":"), TWO.hex(":")
        plant.hear("hub", f"{one} is refused from cell1", f"pin DIR cell1 {one}`", sending=sending)
        plant.hear("hub", f"{two} is refused from cell1", "pinned to cell2", f"{two} --move`")
        plant.hear("hub", f"to {one} are dropped", "no peer has that station pinned")


@pytest.mark.full(but=["linux"])
def test_the_same_file_on_two_gateways(start):
    a, b = make_pair()
    with start({"a": a, "b": b, "twin": b}) as plant:
        address = b.config.address.hex(":")
        plant.hear("a", "two gateways share one identity", f"that of b ({address})")
        plant.hear("b", "two gateways share one identity", f"this one's ({address})")


def test_swapped_cables(start):
    a, b = make_pair()
    with start({"a": a, "b": b}, swapped=["b"]) as plant:
        plant.hear("b", "cables are swapped", f"a ({a.config.address.hex(':')}) calls")
        plant.hear("a", "b is down: its plant and network cables are swapped")


def test_a_site_says_so_of_the_gateway_that_cannot_be_asked():
    hub = {"peers": [{"name": "b", "last_error": "its plant and network cables are swapped"}]}
    found = survey.explained({"a": hub, "b": {"error": "no answer"}, "c": {"error": "no answer"}})
    assert "cables are swapped, as a has" in found["b"]["error"]
    assert found["c"] == {"error": "no answer"}


@pytest.mark.full(but=["linux"])
def test_cells_that_talk_but_are_not_peers(start):
    with start(make_gateways(STAR)) as plant:
        words = f"{ONE.hex(':')} behind cell1 sends to {TWO.hex(':')} behind cell2"
        sending = [("cell1", cyclic(TWO, ONE)), ("cell2", cyclic(ONE, TWO))]
        plant.hear(
            "hub", words, "not peers", "`ferrule add DIR cell1 --peer cell2`", sending=sending
        )


@pytest.mark.full
def test_a_slow_plant_link_on_a_board_and_the_count_of_protected_links(capsys):
    gateway = managed(make_pair()[0], monitor=True)
    with managed_board(gateway, board(gateway, plant_partner_is_slow=True)) as (rig, desk):
        found = desk.status()
        rig.run(SECOND)
        words = "the plant link runs at 10 Mbit/s, and PROFINET will not work"
        assert found["problems"][0].startswith(words) and any(words in t for t in desk.log())
    assert "0 of 1 links are protected; in clear: b" in found["warnings"]
    status_view.show_folder({"a": found})
    assert "0 of 1" in capsys.readouterr().out.splitlines()[1]


@pytest.mark.parametrize("port", list(Port))
def test_an_mtu_that_is_lowered_and_links_in_clear_on_linux(namespaces, port):
    a, b = make_pair(monitor=True)
    with Daemons("ab") as rig:
        plant = Plant(rig, {"a": a, "b": b})
        shell(rig.spaces["a"], f"ip link set {port.value} mtu 1400")
        plant.hear("a", f"the {port.value} port's MTU is now 1400", "PROFINET will not work")
        plant.hear("a", "0 of 1 links are protected")
        shell(rig.spaces["a"], f"ip link set {port.value} mtu 1500")
        plant.run(SECOND // 5)
        assert not any("MTU" in text for text in plant.said("a"))


def test_a_command_in_a_problem_is_for_the_site_as_a_shell_takes_it():
    found = {
        "findings": [{"event": "NOT_PINNED", "text": "run `ferrule pin DIR DIR 02`"}],
        "peers": [],
        "stations": [],
    }
    found |= {"plant_held": None, "recent_drops": [], "plant": {"link": 1}, "network": {"link": 1}}
    found["links"] = {role: {"half_duplex": False} for role in ("plant", "network")}
    assert status.problems(found, Path("my site")) == ["run `ferrule pin 'my site' DIR 02`"]
