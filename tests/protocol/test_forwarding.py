"""Plant frames between the engine and the reference, in both directions."""

from dataclasses import replace

import pytest

from ferrule.config import keys, model, suites
from ferrule.wire import frames, tunnel
from ferrule.wire.base import SECOND
from ferrule.wire.sealing.ciphers import SUITES
from tests.protocol.puppet import Puppet
from tests.support.engine import Engine
from tests.support.protocol_samples import (
    CONTROLLER,
    DCP_MULTICAST,
    DEVICE,
    SERVICE_TAG,
    TAG,
    from_the_other_side,
    pair,
    plant_frame,
    take,
)
from tests.support.reference.endpoint import Endpoint
from tests.support.simulated_network import Link, gate_type

KINDS = [(to, tag) for to in (DEVICE, DCP_MULTICAST) for tag in (b"", TAG)]
EDGES = [14, 15, 17, 18, 27, 28, 29, 41, 42, 59, 60, 61, 1464, 1465, 1482, 1483, 1514]
EDGE_FRAMES = [plant_frame(size, to, tag=tag) for size in EDGES for to, tag in KINDS] + [
    plant_frame(1518, to, tag=TAG) for to in (DEVICE, DCP_MULTICAST)
]
WHOLE_SAMPLE = ("aes128-gcm", "chacha20-poly1305")


def mixed_link(suite="aes128-gcm", first_release=False, **settings):
    a, b = pair(suite, **settings)
    return Link(Engine(a), Endpoint(b, first_release=first_release)).secure()


def assert_same_bytes(link, plant_frames, mtu=1500):
    """Each frame crosses both ways, and the engine sends just what the reference would."""
    engine, reference = link.nodes
    key = reference.current.receive_key
    gateways = reference.current.gateways[6:] + reference.current.gateways[:6]
    last = [sent.frame for sent in link.wire if sent.sender is engine and not gate_type(sent.frame)]
    pn = frames.Header.parse(frames.without_tags(last[-1])).pn
    link.delay = 0  # time stands still, so no heartbeat takes a PN
    for frame in plant_frames:
        expected = [
            frames.with_tag(key.seal(addresses, data, pn := pn + 1), tag)
            for addresses, data, tag in reference.current.carriers(frame, gateways, mtu)
        ]
        assert link.send(engine, frame) == expected, f"{len(frame)} bytes"
        assert all(len(sent) - len(frames.tag_of(sent)) <= 14 + mtu for sent in expected)
        answer = from_the_other_side(frame)
        link.send(reference, answer)
        link.run(0)
        assert take(reference.to_plant) == [frame], f"{len(frame)} bytes"
        assert take(engine.to_plant) == [answer], f"{len(frame)} bytes"


def test_reference_describes_suites_as_the_catalogue_does():
    for name, suite in SUITES.items():
        listed = suites.find(name)
        assert listed.encrypts == suite.encrypts
        assert tuple(listed.key_sizes.values()) == suite.key_sizes
        assert listed.icv_size == suite.icv_size
        assert all(listed.padded(n) == len(suite.pad(bytes(n), 1)) for n in range(2, 70))
        assert 2**listed.data_limit_log2 == suite.data_limit


@pytest.mark.parametrize("suite", [name for name in SUITES if name not in WHOLE_SAMPLE])
@pytest.mark.parametrize("first_release", [False, True])
def test_lengths_around_padding_and_fragments(suite, first_release):
    sizes = [*range(14, 72), *range(1456, 1493), 1514]
    plant_frames = [plant_frame(size, to, tag=tag) for size in sizes for to, tag in KINDS[1:3]]
    assert_same_bytes(mixed_link(suite, first_release), plant_frames)


@pytest.mark.parametrize(
    "suite",
    [pytest.param(s, marks=() if s in WHOLE_SAMPLE else pytest.mark.full) for s in SUITES],
)
def test_every_length(suite):
    link = mixed_link(suite)
    drops = link.nodes[0].drops
    plant_frames = [
        plant_frame(size, to, tag=tag) for to, tag in KINDS for size in range(14, 1515 + len(tag))
    ]
    assert_same_bytes(link, plant_frames)
    status = link.nodes[0].status(link.now)
    assert status.suite.decode() == suite
    assert status.frames_sent == status.frames_received == len(plant_frames) == 2 * (1501 + 1505)
    assert link.nodes[0].drops == drops


@pytest.mark.parametrize("mtu", [576, 577, 795, 1499])
def test_every_length_with_a_small_mtu(mtu):
    plant_frames = [plant_frame(size, tag=TAG) for size in range(14, 1519)]
    assert_same_bytes(mixed_link(mtu=mtu), plant_frames, mtu)


@pytest.mark.parametrize(
    ("size", "to", "mtu", "first_release", "wire_sizes"),
    [
        (64, DEVICE, 1500, False, [118]),
        (1464, DEVICE, 1500, False, [1518]),
        (1465, DEVICE, 1500, False, [787, 786]),
        (1482, DEVICE, 1500, True, [1518]),
        (1483, DEVICE, 1500, True, [796, 795]),
        (1464, DCP_MULTICAST, 1500, True, [1518]),
        (1465, DCP_MULTICAST, 1500, True, [787, 786]),
        (1518, DEVICE, 576, False, [560, 560, 560]),
    ],
)
def test_sizes_on_the_wire(implementation, size, to, mtu, first_release, wire_sizes):
    target, own = pair(mtu=mtu)
    peer = Puppet(implementation(target), own, first_release).connect()
    sent = peer.send_from_plant(plant_frame(size, to, tag=TAG))
    assert [len(frame) for frame in sent] == wire_sizes


@pytest.mark.parametrize(
    ("tag", "frame_id", "outer"),
    [
        ("", "8000", "8100c000"),
        ("", "fc01", "8100c000"),
        ("81000064", "8000", "8100c000"),
        ("81004064", "8000", "81004000"),
        ("", "fefe", ""),
    ],
)
def test_an_urgent_frame_without_a_priority_gets_one_on_the_network(peer, tag, frame_id, outer):
    frame = CONTROLLER + DEVICE + bytes.fromhex(f"{tag}8892{frame_id}") + bytes(46)
    (sent,) = peer.send_from_plant(frame)
    assert sent[12:].hex().startswith(f"{outer}88e5")
    assert peer.open(sent) == frame


@pytest.mark.parametrize("first_release", [False, True])
def test_unusual_plant_frames(first_release):
    heartbeat = DEVICE + CONTROLLER + bytes(tunnel.Heartbeat(5, 5))
    piece = DEVICE + CONTROLLER + bytes(tunnel.cut(plant_frame(), 1)[0])
    plant_frames = [heartbeat, piece]
    for size in (14, 18, 60, 1482, 1514):
        for tag in (b"", TAG, SERVICE_TAG, SERVICE_TAG + TAG, bytes.fromhex("81000000")):
            for ethertype in (0, 3, 46, 1500, 0x88B5, 0x88E5, 0x8100):
                plant_frames.append(plant_frame(size, tag=tag, ethertype=ethertype))
        for source in (bytes(6), DCP_MULTICAST, DEVICE):
            plant_frames.append(plant_frame(size, source=source))
        for to in (b"\xff" * 6, bytes(6)):
            plant_frames.append(plant_frame(size, to))
        plant_frames.append(plant_frame(size, bytes.fromhex("0180c200000e"), ethertype=0x88CC))
        plant_frames.append(plant_frame(size, bytes.fromhex("0180c2000000"), ethertype=39))
        plant_frames.append(plant_frame(size, bytes.fromhex("01154e000001"), ethertype=0x88E3))
        plant_frames.append(plant_frame(size, tag=bytes.fromhex("81004064")))
    assert_same_bytes(mixed_link(first_release=first_release), plant_frames)


def test_a_pause_from_a_peer_of_the_first_release_is_not_delivered():
    target, own = pair()
    peer = Puppet(Engine(target), own, first_release=True).connect()
    peer.refuses(peer.seal(plant_frame(ethertype=0x8808)), "link_local")


def test_own_wire_traffic_as_plant_frames():
    """But for a peer's handshake, which at the plant port means that the cables are swapped."""
    link = mixed_link()
    engine, _ = link.nodes
    own = [sent.frame for sent in link.wire if sent.sender is engine or not gate_type(sent.frame)]
    assert_same_bytes(link, own)


def pad(frame):
    return frame.ljust(60, b"\xa5")


def retag(frame, tag):
    return frames.with_tag(frames.without_tags(frame), tag)


SWITCHES = {
    "strips": frames.without_tags,
    "rewrites": lambda frame: retag(frame, bytes.fromhex("81002ffe")),
    "adds": lambda frame: frames.with_tag(frame, SERVICE_TAG),
    "sets two": lambda frame: retag(frame, SERVICE_TAG + TAG),
    "pads": pad,
    "pads, then adds": lambda frame: frames.with_tag(pad(frame), TAG),
    "strips, then pads": lambda frame: pad(frames.without_tags(frame)),
}


@pytest.mark.parametrize("suite", ["aes128-gcm", "aes128-gmac", "aes128-cfb+umac64"])
@pytest.mark.parametrize("switch", SWITCHES)
def test_what_switches_do(switch, suite):
    a, b = pair(suite)
    link = Link(Engine(a), Endpoint(b))
    link.carry = lambda sender, frame: SWITCHES[switch](frame)
    link.secure().run(3 * SECOND)
    link.assert_carries(*EDGE_FRAMES)


@pytest.mark.parametrize(
    ("size", "tag"), [(0, b""), (13, b""), (1515, b""), (1518, b""), (1519, TAG), (9000, TAG)]
)
def test_plant_frame_of_impossible_length(peer, size, tag):
    assert peer.send_from_plant(plant_frame(size, tag=tag)) == []
    assert peer.target.drops == {"bad_length": 1}


def test_nothing_leaves_before_the_keys_are_confirmed(implementation):
    target, own = pair()
    peer = Puppet(implementation(target), own)
    assert peer.send_from_plant(plant_frame()) == []
    peer.initiate()
    assert peer.send_from_plant(plant_frame()) == []
    assert peer.target.drops == {"no_key": 2}


def test_hub_with_two_peers():
    key = keys.generate()
    own = model.as_peer("hub", key, ["aes128-gcm"])
    spokes, listed = [], []
    for name, suite in (("x", "aes256-gcm"), ("y", "chacha20-poly1305")):
        spoke_key = keys.generate()
        listed.append(model.as_peer(name, spoke_key, [suite]))
        settings = model.Config(name, listed[-1].address, (replace(own, suites=(suite,)),))
        spokes.append(Endpoint(model.Gateway(spoke_key, settings)))
    hub = Engine(model.Gateway(key, model.Config("hub", own.address, tuple(listed))))
    x, y = spokes
    link = Link(hub, x, y).secure()
    assert x.current.receive_key.sci != y.current.receive_key.sci

    def cross(sender, frame):
        sent = link.send(sender, frame)
        link.run(link.delay)
        return {each[:6] for each in sent}, [take(node.to_plant) for node in link.nodes]

    both = {peer.address for peer in listed}
    multicast, request = plant_frame(1500, DCP_MULTICAST), plant_frame()
    answer = plant_frame(to=CONTROLLER, source=DEVICE)
    assert cross(hub, multicast) == (both, [[], [multicast], [multicast]])
    assert cross(hub, request) == (both, [[], [request], [request]])
    assert cross(y, answer) == ({own.address}, [[answer], [], []])
    assert set(x.drops) == set(y.drops) == {"not_for_us"}
