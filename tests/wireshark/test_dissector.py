"""tshark with the Lua dissector reads the same fields as the Scapy layers do."""

import pytest
from scapy.layers.l2 import Ether

from ferrule import paths
from ferrule.layers import Gate, Heartbeat
from ferrule.wire import capture
from tests.support import tshark
from tests.support.replay import frames_of
from tests.wireshark.command import decrypt

SCRIPT = ["-X", f"lua_script:{paths.root()}/host-tools/wireshark/ferrule.lua"]


def fields(path, where, *names):
    return tshark.fields(path, *names, where=where, options=SCRIPT)


def layers(path, kind):
    return [packet[kind] for packet in map(Ether, frames_of(path)) if kind in packet]


@pytest.mark.full
def test_handshakes(replayed):
    wire = replayed("aes128-gcm").out / "wire.pcap"
    found = fields(wire, "ferrule", "ferrule.message", "ferrule.mac", "ferrule.ephemeral")
    gates = layers(wire, Gate)
    assert [row[:2] for row in found] == [[str(gate.type), gate.mac.hex()] for gate in gates]
    assert {row[0] for row in found} == set("1234")
    assert all(row[2][:2] == "04" and len(row[2]) == 130 for row in found if row[0] in "34")
    assert fields(wire, tshark.BROKEN, "frame.number") == []


def test_heartbeats_after_decryption(replayed, tmp_path):
    folder, out = replayed("aes128-gcm").out, tmp_path / "clear.pcap"
    assert decrypt(folder / "wire.pcap", folder / "keys.log", out).returncode == 0
    expected = [[str(each.clock), str(each.echo)] for each in layers(out, Heartbeat)]
    assert len(expected) >= 2
    protected = "ferrule.kind == 2 && ferrule.monitor == 0"
    assert fields(out, protected, "ferrule.clock", "ferrule.echo") == expected


@pytest.mark.full
def test_pieces_under_a_suite_that_does_not_encrypt(replayed):
    wire = replayed("aes128-gmac").out / "wire.pcap"
    halves = fields(wire, "ferrule.count == 2", "ferrule.index", "ferrule.total")
    assert halves == [["0", "1514"], ["1", "1514"]]
    assert len(fields(wire, "ferrule.count == 1 && lldp", "frame.number")) == 3
    assert fields(wire, "ferrule.count == 1 && pn_dcp", "frame.number")
    assert fields(wire, "ferrule.kind == 2", "frame.number")


def test_a_short_piece_is_no_hello_and_a_cut_message_is_no_error(replayed, tmp_path):
    messages = [
        data for data in replayed("aes128-gcm").frames("wire") if data[12:14] == b"\x88\xb5"
    ]
    hello, init = (next(data for data in messages if data[15] == kind) for kind in (1, 3))
    frames = [hello[:34], *(init[:size] for size in range(14, len(init)))]
    file = tmp_path / "odd.pcap"
    file.write_bytes(capture.encode(enumerate(frames)))
    assert fields(file, "ferrule.message || _ws.lua.error", "frame.number") == []
    assert fields(file, "frame.number == 1", "ferrule.total") == [["16"]]
