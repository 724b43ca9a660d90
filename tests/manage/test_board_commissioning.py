"""A blank board, its button, its LEDs, and slots from earlier releases."""

from dataclasses import replace

import pytest

from ferrule.board import flash_map
from ferrule.config import binary, keys
from ferrule.manage import trial
from ferrule.manage.channel import Refused, Request
from ferrule.testbed import MS, SECOND, Port, RngFault, make_pair
from tests.support import version1
from tests.support.boards import BoardRig, alone, board, cyclic_frame, slot
from tests.support.desk import Serial, managed, managed_pair

A, B = make_pair()


def enroll(rig, settings):
    port = Serial(rig)
    public_key = port.ask(Request.NEW_KEY)
    compiled = binary.compile_config(settings)
    trial.upload(port, compiled, bytes(16), new_key=True)
    port.ask(Request.APPLY, binary.digest(compiled) + (30).to_bytes(2))
    return public_key


def test_a_blank_board_checks_its_hardware_and_forwards_nothing():
    with alone(board()) as (rig, gateway):
        rig.await_line(gateway, "check link", times=2)
        for port in Port:
            gateway.send(port, cyclic_frame(1))
        gateway.set_button(True)
        gateway.set_link(Port.PLANT, False)
        rig.await_line(gateway, "check link plant down")
        lines = gateway.console.splitlines()
        assert lines[2:6] == [
            "check generator ok",
            "check plant ok",
            "check network ok",
            "check passed; claim this board with `ferrule enroll`",
        ]
        assert "check button pressed" in lines
        assert gateway.plant_out == gateway.network_out == []
        seen = set()
        for _ in range(4):
            rig.run(300 * MS)
            seen.add(frozenset(gateway.lit_leds()))
        assert seen == {frozenset(), frozenset({"yellow"})}


def test_the_check_names_the_parts_that_fail():
    with alone(board(plant_chip=False)) as (rig, gateway):
        gateway.set_rng_fault(RngFault.SEED_ERROR)
        rig.await_line(gateway, "check FAILED")
        assert "check generator FAILED: seed error\n" in gateway.console
        assert "check plant FAILED: no KSZ8851-16MLL answers" in gateway.console
        assert "check network ok\n" in gateway.console


def test_enrolling_makes_a_key_that_stays_in_the_board_and_works_only_once():
    public_keys = set()
    for seed in (1, 2):
        with alone(board(), seed=seed) as (rig, gateway):
            rig.await_line(gateway, "check passed")
            gateway.type(b">0400000000\n>04\n")  # a wrong checksum, and none
            rig.run(20 * MS)
            assert "<" not in gateway.console
            public_keys.add(public_key := enroll(rig, managed(A).config))
            rig.await_line(gateway, "ready a")
            key, _ = binary.unpack_slot(gateway.dump(flash_map.SLOT_ADDRESSES[1], 1024))
            assert keys.public_bytes(key) == public_key
            with pytest.raises(Refused, match="already has a configuration"):
                Serial(rig).ask(Request.NEW_KEY)
            assert keys.private_bytes(key).hex()[:8] not in gateway.console
    assert len(public_keys) == 2


@pytest.mark.full(but=["4"])
@pytest.mark.parametrize("seconds", [2, 4])
def test_the_button_erases_both_slots_if_it_is_held_for_three_seconds(seconds):
    with alone(board(slot(A), slot(A, 2))) as (rig, gateway):
        gateway.set_button(True)
        rig.run(seconds * SECOND)
        gateway.set_button(False)
        rig.await_line(gateway, "check passed" if seconds > 3 else "ready a")
        flash = gateway.dump(flash_map.SLOT_ADDRESSES[0], 2 * flash_map.SLOT_SIZE)
        assert (set(flash) == {0xFF}) == ("erased\n" in gateway.console) == (seconds > 3)


@pytest.mark.full
def test_the_leds_show_secured_no_peer_and_fault():
    with managed_pair() as (rig, _):
        a, b = rig.gateways
        rig.run(20 * MS)
        assert a.lit_leds() == {"green"}
        rig.cut_cable()
        rig.await_line(a, "peer b down")
        assert a.lit_leds() == {"yellow"}
        b.set_rng_fault(RngFault.SEED_ERROR)
        rig.cut_cable(False)
        b.reset()
        rig.await_line(b, "generator has failed")
        rig.run(20 * MS)
        assert b.lit_leds() == {"yellow", "red"}
    with BoardRig(board(slot(A, peers=(replace(A.config.peers[0], suites=("rot13",)),)))) as rig:
        rig.await_line(rig.gateways[0], "error: ")
        rig.run(20 * MS)
        assert rig.gateways[0].lit_leds() == {"red"}


@pytest.mark.parametrize(("name", "barred"), [("slot1", None), ("slot1-managed", "cell2")])
def test_a_slot_of_each_stored_form_boots_whole(name, barred):
    key, compiled = binary.unpack_slot(version1.binary_form(name))
    assert keys.public_bytes(key) == keys.public_bytes(version1.key(1))
    assert barred or compiled == version1.binary_form()
    with alone(version1.binary_form(name)) as (rig, gateway):
        rig.await_links()
        status = gateway.status()
        assert "ready plc " in gateway.console and list(status.peers) == ["cell1", "cell2"]
        assert [peer for peer, text in status.peer_errors.items() if "removed" in text] == [
            barred
        ] * bool(barred)
