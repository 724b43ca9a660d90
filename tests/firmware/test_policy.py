"""What the console says of rules, modes and peers, and a plant link that follows the network's."""

from dataclasses import replace

import pytest

from ferrule.config.rules import Action, Rule
from ferrule.testbed import MS, Port, make_pair
from tests.support.boards import (
    CONTROLLER,
    DEVICE,
    PROFINET,
    BoardRig,
    alone,
    bulk_frame,
    data_of,
    secured_pair,
    slot,
)

A, B = make_pair()
IRT = DEVICE + CONTROLLER + PROFINET + b"\x01\x00"
MRP = DEVICE + CONTROLLER + b"\x88\xe3"


def test_bypass_is_announced_and_its_hits_are_counted():
    rules = (Rule("open", Action.BYPASS, ethertype=0x88B6), Rule("rest", Action.DROP))
    with alone(slot(A, rules=rules)) as (rig, gateway):
        rig.await_links()
        gateway.send(Port.PLANT, bulk_frame(80))
        status = gateway.status()
        assert bulk_frame(80) in data_of(gateway.network_out)
        assert gateway.console.count("warning: BYPASS is on") == 1
        assert [text.split()[0] for text in status.warnings] == ["BYPASS"]
        assert status.rule_hits == {"open": 1, "rest": 0}
        assert status.counts["clear_sent"] == 1


@pytest.mark.full
def test_monitor_mode_is_announced_and_irt_and_mrp_are_explained_once():
    with alone(slot(A, monitor=True)) as (rig, gateway):
        rig.await_links()
        assert gateway.console.count("warning: ") == 1
        assert "warning: MONITOR MODE is on" in gateway.console
        for frame in (IRT, MRP, IRT, MRP, IRT):
            gateway.send(Port.PLANT, frame)
            rig.run(20 * MS)
        status = gateway.status()
        for kind in ("IRT", "MRP"):
            assert gateway.console.count(f"warning: {kind} frames seen") == 1
        assert (status.counts["irt_frames"], status.counts["mrp_frames"]) == (3, 2)
        assert "the frames of b cross UNPROTECTED" in status.warnings


@pytest.mark.full
def test_both_ends_say_that_they_have_no_suite_in_common():
    other = (replace(B.config.peers[0], suites=("chacha20-poly1305",)),)
    with BoardRig(A, slot(B, peers=other)) as rig:
        rig.run(900 * MS)
        for gateway in rig.gateways:
            (error,) = gateway.status().peer_errors.values()
            assert "suite" in error


@pytest.mark.full
def test_the_plant_link_follows_the_network_link():
    with secured_pair(follow_link=True) as rig:
        a, _ = rig.gateways
        rig.assert_both_ways_work()
        a.set_link(Port.NETWORK, up=False)
        rig.await_line(a, "link plant down")
        sent = a.status().peers["b"].sent
        a.send(Port.PLANT, bulk_frame(80))
        rig.run(200 * MS)
        assert a.console.count("link plant up") == 1

        a.set_link(Port.NETWORK, up=True)
        rig.await_line(a, "link plant up", times=2)
        assert a.status().peers["b"].sent == sent
        rig.assert_both_ways_work()
        assert a.boots == 1
