"""Wrong keys, resets, and frames that were forged, altered or replayed."""

from dataclasses import replace

import pytest

from ferrule.config import keys
from ferrule.testbed import MS, SECOND, Port, changed, make_pair
from tests.support.boards import (
    MACSEC,
    BoardRig,
    backwards,
    bulk_frame,
    carriers,
    cyclic_frame,
    data_of,
    new_drops,
    secured_pair,
    slot,
)

DTCM, ARENA, SRAM = (0x2000_0000, 128 * 1024), (0x2400_0000, 512 * 1024), (0x3000_0000, 288 * 1024)
FRAMES = [cyclic_frame(1), bulk_frame(300)]


def with_other_identity(gateway):
    return replace(gateway, key=keys.generate())


def with_preshared_key(gateway):
    peers = tuple(replace(peer, preshared_key=bytes(range(32))) for peer in gateway.config.peers)
    return changed(gateway, peers=peers)


@pytest.mark.full(but=["with_other_identity"])
@pytest.mark.parametrize("spoil", [with_other_identity, with_preshared_key])
def test_a_gateway_with_a_wrong_key_gets_nothing_through(spoil):
    right, wrong = make_pair()
    with BoardRig(right, slot(spoil(wrong))) as rig:
        a, b = rig.gateways
        rig.await_links()
        rig.run(1500 * MS)
        assert rig.carry(a, b, FRAMES) == rig.carry(b, a, backwards(FRAMES)) == []
        assert not any(frame[20:] in sent for frame in FRAMES for sent in data_of(rig.wire))
        assert "secured" not in a.console + b.console
        drops = [gateway.status().drops for gateway in rig.gateways]
        assert [each["no_key"] for each in drops] == [len(FRAMES)] * 2
        assert sum(each["handshake_bad_mac"] + each["handshake_failed"] for each in drops) > 0


def holds(memory, key):
    """Any eight bytes of it, as they are or as big-endian words."""
    swapped = b"".join(key[i : i + 4][::-1] for i in range(0, len(key), 4))
    starts = range(0, len(key) - 7, 4)
    return any(form[i : i + 8] in memory for form in (key, swapped) for i in starts)


@pytest.mark.full(but=["aes128-gcm"])
@pytest.mark.parametrize("suite", ["aes128-gcm", "chacha20-poly1305"])
def test_keys_stay_off_the_stacks_and_leave_the_ram_when_they_retire(suite):
    with secured_pair(suite, rekey_seconds=1, max_delay_ms=200) as rig:
        rig.assert_both_ways_work()
        first = [key.key for key in rig.keys]
        for gateway in rig.gateways:
            assert sum(holds(gateway.dump(*ARENA), key) for key in first) == 2
            assert not any(holds(gateway.dump(*DTCM), key) for key in first)

        rig.run_until(lambda: len(rig.keys) > len(first), "new keys")
        rig.run(300 * MS)
        for gateway in rig.gateways:
            memory = b"".join(gateway.dump(*ram) for ram in (DTCM, ARENA, SRAM))
            assert [holds(memory, key.key) for key in rig.keys] == [False] * len(first) + [True] * 2

        a, _ = rig.gateways
        rig.cut_cable()
        a.reset()
        rig.run(10 * MS)
        memory = b"".join(a.dump(*ram) for ram in (DTCM, ARENA, SRAM))
        assert not any(holds(memory, key.key) for key in rig.keys)


def record(rig, source, destination, frames):
    """The secured forms of frames that went through whole."""
    seen = len(source.network_out)
    assert rig.carry(source, destination, frames) == frames
    recorded = carriers(data_of(source.network_out[seen:]))
    assert len(recorded) == len(frames)
    return recorded


def inject(rig, gateway, frames):
    """Returns what reaches the plant port."""
    seen = len(gateway.plant_out)
    for frame in frames:
        gateway.send(Port.NETWORK, frame)
    rig.run(10 * MS)
    return data_of(gateway.plant_out[seen:])


@pytest.fixture(scope="module")
def rig():
    with secured_pair() as rig:
        yield rig


@pytest.mark.parametrize("index", [0, 1])
def test_after_a_reset_traffic_resumes_and_recordings_are_refused(rig, index):
    a, b = rig.gateways
    recordings = {b: record(rig, a, b, FRAMES), a: record(rig, b, a, backwards(FRAMES))}
    rig.gateways[index].reset()
    rig.run_until_secured(2 * SECOND)
    rig.run(50 * MS)
    rig.assert_both_ways_work()
    for gateway, recorded in recordings.items():
        with new_drops(gateway) as drops:
            assert inject(rig, gateway, recorded) == []
        assert sum(drops.values()) == len(recorded)


def test_a_replayed_frame_is_counted(rig):
    a, b = rig.gateways
    recorded = record(rig, a, b, FRAMES)
    with new_drops(b) as drops:
        assert inject(rig, b, recorded) == []
    assert drops == {"replayed": len(FRAMES)}


def test_a_frame_altered_in_any_byte_is_counted_and_harms_nothing(rig):
    a, b = rig.gateways
    plain = bulk_frame(70)
    with new_drops(b) as drops:
        rig.cut_cable()
        assert rig.carry(a, b, [plain]) == []
        rig.cut_cable(False)
        held = carriers(data_of(a.network_out))[-1]
        altered = [held[:i] + bytes([held[i] ^ 0x40]) + held[i + 1 :] for i in range(len(held))]
        altered += [held[:-1], held + b"\0"]
        assert inject(rig, b, altered) == []
        assert inject(rig, b, [held]) == [plain]
    assert sum(drops.values()) == len(altered)
    assert drops["bad_icv"] >= len(plain) + 16


def test_forged_and_clear_frames_are_counted(rig):
    a, b = rig.gateways
    (genuine,) = record(rig, a, b, [bulk_frame(100)])
    assert genuine[12:14] == MACSEC
    forged = genuine[:16] + (100_000).to_bytes(4) + genuine[20:28] + bytes(len(genuine) - 28)
    with new_drops(b) as drops:
        assert inject(rig, b, [forged, *FRAMES]) == []
    assert drops == {"bad_icv": 1, "unprotected": len(FRAMES)}
    rig.assert_both_ways_work()
