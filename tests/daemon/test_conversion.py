"""A monitored link that has been heard protected, on a daemon that restarts."""

import pytest

from ferrule.daemon import state
from ferrule.testbed.raw_port import RawPort
from tests.support.daemons import cyclic, until


@pytest.mark.full(but=["edited"])
@pytest.mark.parametrize("edit", ["", "station_age = 55"], ids=["unchanged", "edited"])
def test_a_converted_cell_stays_protected_through_a_restart_while_the_hub_is_off(
    line, tmp_path, monkeypatch, edit
):
    monkeypatch.setenv("STATE_DIRECTORY", str(tmp_path / "state"))
    line.b.edit(top="monitor = true")
    line.start()
    line.assert_carries()
    until(state.path_of(line.b.file).exists)
    assert line.a.stop() == line.b.stop() == 0

    line.b.edit(top=edit)
    line.b.start()
    with RawPort("net", line.a.space) as cable:
        line.ports["b"].send(cyclic("b", 1))
        cable.send(cyclic("a", 1))
        until(lambda: sum(line.b.drops().values()) == 2)
        assert line.b.drops() == {"no_key": 1, "station_conflict": 1}
        assert cyclic("b", 1) not in cable.arrived() and line.ports["b"].arrived() == []
    line.a.start()
    line.await_secured()
    line.assert_carries()
