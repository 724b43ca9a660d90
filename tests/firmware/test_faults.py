"""A hung task, a CPU fault and a broken random number generator."""

import re
from ipaddress import IPv4Interface

import pytest

from ferrule.testbed import MS, SECOND, Port, RngFault, make_pair
from tests.firmware import metapac
from tests.support.boards import BoardRig, alone, cyclic_frame, secured_pair, slot, symbol

A, B = make_pair()
UNDEFINED_INSTRUCTION = bytes.fromhex("00de")
PC_FROM_NEXT_WORD = bytes.fromhex("dff800f0")  # ldr pc, [pc]


@pytest.mark.parametrize(
    ("task", "function"),
    [
        ("forwarding", "frl_gateway_tick"),
        ("service", "frl_gateway_init"),
        ("console", "frl_heap_peak"),
        ("service", "etharp_tmr"),
    ],
)
def test_the_watchdog_resets_a_hung_task(task, function):
    with alone(slot(A, ipv4=IPv4Interface("192.0.2.1/24"))) as (rig, gateway):
        gateway.hang(function)
        rig.await_line(gateway, "self-test ok")
        gateway.type(b"s")
        rig.run_until(lambda: gateway.boots == 2, "a reset", 3 * SECOND)
        assert gateway.console.count("error: ") == 1
        assert f"error: the {task} task hangs\n" in gateway.console
        readies = gateway.console.count("ready a")
        rig.await_line(gateway, f"the last run ended in a fault: the {task} task hangs\n")
        rig.await_line(gateway, "ready a", times=readies + 1)


def test_nothing_crosses_in_clear_while_a_gateway_hangs_resets_and_recovers():
    with secured_pair() as rig:
        a, b = rig.gateways
        a.hang("frl_gateway_receive_late")
        frames = [cyclic_frame(number) for number in range(100)]
        for number, frame in enumerate(frames):
            a.send(Port.PLANT, frame, rig.now_ns + number * 20 * MS)
            a.send(Port.NETWORK, frame, rig.now_ns + number * 20 * MS)
        rig.run(2 * SECOND)
        assert a.boots == 2
        assert b.plant_out[-1].data == frames[-1]
        assert a.plant_out == []
        assert not any(frames[0][-32:] in frame.data for frame in a.network_out)


@pytest.mark.full(but=["dtcm", "bank-2"])
@pytest.mark.parametrize(
    "target",
    [None, 0x2000_1000, 0x3000_0000, 0x2400_1000, 0x0810_0000],
    ids=["undefined", "dtcm", "dma-memory", "arena", "bank-2"],
)
def test_a_fault_or_a_jump_out_of_bank_1_ends_in_a_reset(target):
    address, _ = symbol("frl_gateway_receive_late")
    code = UNDEFINED_INSTRUCTION
    if target is not None:
        code = b"\x00\xbf" * (address % 4 // 2) + PC_FROM_NEXT_WORD
        code += (target | 1).to_bytes(4, "little")
    with alone(A) as (rig, gateway):
        gateway.load(address, code)
        rig.await_links()
        gateway.send(Port.PLANT, cyclic_frame(1))
        rig.run(50 * MS)
        found = re.search(f"error: (exception [3-6] at {target or address:08x}.*)", gateway.console)
        assert found
        if target is not None:  # IACCVIOL: the MPU refused, and nothing there was run
            assert found[1].endswith("CFSR 00000001")
        rig.await_line(gateway, f"the last run ended in a fault: {found[1]}\n")
        assert gateway.boots == 2
        assert not any(cyclic_frame(1)[20:] in frame.data for frame in gateway.network_out)


@pytest.mark.full(but=["RngFault.SEED_ERROR-seed error"])
@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (RngFault.SEED_ERROR, "seed error"),
        (RngFault.CLOCK_ERROR, "clock error"),
        (RngFault.STUCK, "its output fails the health tests"),
    ],
)
def test_a_broken_generator_stops_key_agreement(fault, cause):
    with BoardRig(A, B) as rig:
        a, b = rig.gateways
        a.set_rng_fault(fault)
        rig.run(1500 * MS)
        assert f"error: the random number generator has failed: {cause}\n" in a.console
        assert a.network_in != []
        assert a.network_out == rig.keys == []
        assert (a.boots, b.secured) == (1, False)


def test_a_generator_that_breaks_later_stops_rekeying_but_not_traffic():
    with secured_pair(rekey_seconds=1) as rig:
        a, _ = rig.gateways
        a.set_rng_fault(RngFault.STUCK)
        rig.await_line(a, "the random number generator has failed")
        rig.assert_both_ways_work()
        rig.run(500 * MS)  # a handshake that already had its numbers may end
        keys = len(rig.keys)
        rig.run(2 * SECOND)
        assert len(rig.keys) == keys


def test_a_plant_controller_that_loses_its_settings_is_set_up_again():
    port_f = metapac.peripherals()["GPIOF"]["address"]
    set_and_reset = port_f + metapac.registers("GPIOF")["BSRR"][0]
    with alone(A) as (rig, gateway):
        rig.await_links()
        gateway.write(set_and_reset, 1 << 16 + 8)  # RSTN, on PF8
        rig.run(10 * MS)
        gateway.write(set_and_reset, 1 << 8)
        rig.await_line(gateway, "error: the KSZ8851 has lost its settings")
        rig.await_line(gateway, "link plant up", times=2)
        assert gateway.boots == 2
