"""How many peers fit, and that the host's prediction is the firmware's verdict."""

from dataclasses import replace

import pytest

from ferrule import paths
from ferrule.board import capacity
from ferrule.config import keys, model
from ferrule.config.rules import RULES_MAX, Action, Rule
from ferrule.testbed import SECOND, make_pair
from tests.support.boards import BoardRig, slot

HUB, _ = make_pair()
TWOFISH = "twofish128-ctr+hmac-sha256"
RULES = tuple(Rule(f"rule{i}", Action.DROP, ethertype=0x9000 + i) for i in range(RULES_MAX))


def hub(count, suites, *, pinned=0, rules=()):
    peers = tuple(
        replace(
            model.as_peer(f"cell{i}", keys.generate(), suites),
            stations=tuple(bytes([2, 0, 1, i]) + j.to_bytes(2) for j in range(pinned)),
        )
        for i in range(count)
    )
    return replace(HUB.config, peers=peers, rules=rules)


def lab_with(settings):
    return BoardRig(slot(replace(HUB, config=settings)))


def verdict(settings):
    """The arena's use, or None if the firmware has no room."""
    with lab_with(settings) as rig:
        (gateway,) = rig.gateways
        rig.await_line(gateway, "\n", times=2)
        if "ready" not in gateway.console:
            assert "not enough memory" in gateway.console
            return None
        return gateway.status().memory["arena"].used


def shortfall(settings):
    return capacity.Capacity(paths.firmware_image()).shortfall(settings)


@pytest.mark.full
def test_32_peers_with_every_rule_and_pinned_stations_boot_without_a_reset():
    settings = hub(32, ["aes128-gcm", "aes256-gcm", "chacha20-poly1305"], pinned=2, rules=RULES)
    assert shortfall(settings) is None
    with lab_with(settings) as rig:
        (gateway,) = rig.gateways
        # A HELLO needs the ECDH of the two static keys, so all 32 have then been done.
        everyone = {peer.address for peer in settings.peers}
        rig.run_until(
            lambda: {frame.data[:6] for frame in gateway.network_out} == everyone,
            "a HELLO to each peer",
            5 * SECOND,
        )
        print(f"32 peers called after {rig.now_ns / SECOND} s")
        status = gateway.status()
        assert (len(status.peers), len(status.rule_hits), gateway.boots) == (32, RULES_MAX, 1)
        for name, use in status.stacks.items():
            assert use.used <= 0.85 * use.size, name


@pytest.mark.parametrize(
    "many",
    [hub(104, ["aes128-gcm"], pinned=5, rules=RULES[:40]), hub(16, ["aes128-gcm", TWOFISH])],
    ids=["aes", "twofish"],
)
@pytest.mark.full
def test_the_prediction_holds_at_the_boundary(many):
    costs = capacity.Capacity(paths.firmware_image())
    count = costs.peers_that_fit(many)
    most, too_many = (replace(many, peers=many.peers[:n]) for n in (count, count + 1))
    assert shortfall(most) is None
    assert shortfall(too_many) == f"the board has room for {count} of these {count + 1} peers"
    assert 0 <= costs.arena_bytes(most) - verdict(most) <= 128
    assert verdict(too_many) is None


def test_what_fitted_the_first_release_still_fits():
    """That had 76,512 bytes for these, a peer took 1,406 without its keys, and a rule 104."""
    costs = capacity.Capacity(paths.firmware_image()).costs
    growth = 50 * (costs.per_peer - 1406) + RULES_MAX * (costs.per_rule - 104)
    assert costs.arena - costs.fixed - growth >= 76_512
    assert (costs.per_pinned_station, costs.per_next_key) == (22, 195)
    for suite, count in ("aes128-gcm", 50), ("chacha20-poly1305", 48), (TWOFISH, 4):
        assert shortfall(hub(count, [suite])) is None


@pytest.mark.full
def test_too_many_pinned_stations_and_a_missing_suite_are_predicted():
    assert verdict(hub(1, ["aes128-gcm"], pinned=4000))
    huge = hub(9, [TWOFISH], pinned=400, rules=RULES)
    assert "room for 8 of these 9 peers" in shortfall(huge)
    assert verdict(huge) is None
    assert shortfall(hub(1, ["rot13"])) == "the firmware was built without rot13"
