"""Stations that go from one cell of a hub to another."""

import time

import pytest

from tests.support.lab import CYCLIC, Lab, Site, frame, station

CONTROLLER, TOOL, DEVICE = station(0), station(1), station(2)
TARGETS = [pytest.param([], id="linux"), pytest.param(["plc"], id="stm32", marks=pytest.mark.full)]


def talk(lab, plc, cell, address, text):
    lab.carry(cell, plc, frame(CONTROLLER, address, text, CYCLIC))
    lab.carry(plc, cell, frame(address, CONTROLLER, text, CYCLIC))


@pytest.mark.parametrize("boards", TARGETS)
@pytest.mark.full
def test_a_tool_that_two_cells_list_moves_between_them_with_its_first_frame(tmp_path, boards):
    site = Site(tmp_path, "plc", "cell1", "cell2", "cell3")
    for name in ("cell1", "cell2"):
        site.set_for_peer("plc", name, f'stations = ["{TOOL.hex(":")}"]')
    with Lab(site, *boards) as lab:
        plc, *cells, third = (lab.tap(name) for name in ("plc", "cell1", "cell2", "cell3"))
        for turn in range(4):
            third.send(frame(CONTROLLER, TOOL, b"thief", CYCLIC))
            talk(lab, plc, cells[turn % 2], TOOL, b"turn %d" % turn)
        talk(lab, plc, third, DEVICE, b"last")
        assert [len(cell.received_from(CONTROLLER)) for cell in (*cells, third)] == [2, 2, 1]
        assert not any(b"thief" in data for data in plc.received)


@pytest.mark.full
@pytest.mark.parametrize("boards", TARGETS)
def test_a_device_is_heard_in_another_cell_once_its_old_link_has_fallen(tmp_path, boards):
    with Lab(Site(tmp_path, "plc", "cell1", "cell2"), *boards) as lab:
        plc, old, new = (lab.tap(name) for name in ("plc", "cell1", "cell2"))
        talk(lab, plc, old, DEVICE, b"before")
        new.send(frame(CONTROLLER, DEVICE, b"too early", CYCLIC))
        talk(lab, plc, new, TOOL, b"behind it")
        assert len(plc.received_from(DEVICE)) == 1
        lab.forget_taps()
        plc, new = lab.tap("plc"), lab.tap("cell2")
        lab.run("cell1", "ip", "link", "set", "eth0", "down")

        def heard():
            new.send(frame(CONTROLLER, DEVICE, b"moved", CYCLIC))
            time.sleep(0.05)
            return plc.received_from(DEVICE)

        lab.until(heard, "the device")
        talk(lab, plc, new, DEVICE, b"after")
