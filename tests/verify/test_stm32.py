"""Emulated boards."""

import pytest

from tests.verify.command import NAMES, verify

SAMPLE = [
    *("tamper-pn", "replay-at-once", "inject-dcp-reset", "delay-stale", "reorder-shuffled"),
    *("fragment-mixed", "flood-overrun", "handshake-init-suites", "reset-responder-at-response"),
    *("station-looped", "station-refused", "station-moved"),
]


@pytest.mark.full
def test_a_scenario_of_each_kind(tmp_path):
    run = verify(tmp_path, only=SAMPLE)
    run.assert_passed(SAMPLE)
    assert run.results["inject-dcp-reset"]["counters"] == {"unprotected": 16}
    assert "emulated" in run.stdout


@pytest.mark.full
@pytest.mark.parametrize("board", ["parallel", "spi"])
def test_every_scenario(tmp_path, board):
    verify(tmp_path, "--target", "stm32", "--board", board).assert_passed(NAMES)
