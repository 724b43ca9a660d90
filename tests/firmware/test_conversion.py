"""A monitored link that has been heard protected, on a board that restarts."""

import pytest

from ferrule.testbed import MS, SECOND, Port, make_pair
from tests.support.boards import backwards, cyclic_frame, data_of, secured, slot


@pytest.mark.full
def test_a_converted_cell_stays_protected_through_restarts_while_the_hub_is_off():
    hub, cell = make_pair()
    with secured(hub, slot(cell, monitor=True)) as rig:
        a, b = rig.gateways
        rig.assert_both_ways_work()
        rig.run(200 * MS)
        rig.cut_cable()
        inputs = backwards([cyclic_frame(number) for number in range(5)])
        for times, restart in enumerate((b.reset, b.power_cycle), 2):
            restart()
            rig.await_line(b, "link plant up", times)
            rig.await_line(b, "link network up", times)
            seen = len(b.plant_out)
            b.send(Port.NETWORK, cyclic_frame(9))
            assert rig.carry(b, a, inputs) == []
            assert len(b.plant_out) == seen
        assert not set(inputs) & set(data_of(b.network_out))
        rig.cut_cable(False)
        rig.run(3 * SECOND)
        rig.assert_both_ways_work()
