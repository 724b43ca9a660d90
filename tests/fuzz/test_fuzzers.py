"""A short run of every target, from its own seeds. `make fuzz` is the long one."""

import re
from pathlib import Path

import pytest

from ferrule import paths
from tests.support.command import run

TARGETS = sorted(source.stem for source in Path(__file__).parent.glob("targets/*.c"))
RUNS = 10_000

# What a target is for, and would miss if its seeds or its keys stopped working.
DEEP = {
    "config": ["frl_stations_pin", "frl_config_next_rule"],
    "fragments": ["frl_reassembly_add", "frl_admit_protected"],
    "frames": ["frl_session_hear", "frl_admit_protected", "frl_link_seal_piece"],
    "handshake": ["frl_offer_parse", "frl_noise_read_second", "frl_session_hear"],
    "image": ["frl_image_find", "frl_image_verify", "frl_description_check"],
    "ip": ["frl_sessions_receive", "snmp_receive", "icmp_input", "etharp_input"],
    "management": [
        "frl_noise_read_first",
        "frl_report_config",
        "frl_slots_revoke",
        "frl_update_apply",
    ],
    "policy": ["frl_ipv4_fields_of", "frl_ipv6_fields_of", "frl_admit_protected"],
    "rpc": ["frl_rpc_next_record"],
}


@pytest.mark.parametrize("target", TARGETS)
def test_a_short_seeded_run(target, tmp_path):
    program = paths.root() / "build/fuzz" / target
    options = [f"-runs={RUNS}", "-seed=1", "-max_len=2048", "-print_coverage=1", "-print_funcs=0"]
    result = run(program, *options, tmp_path, cwd=tmp_path, timeout=1800)
    assert result.returncode == 0, result.stderr.partition("COVERAGE:")[0][-6000:]
    assert f"Done {RUNS} runs" in result.stderr and list(tmp_path.glob("seed-*"))
    covered = re.findall(r"^COVERED_FUNC: hits: [1-9]\S* edges: \S+ (\w+)", result.stderr, re.M)
    assert set(DEEP.get(target, [])) <= set(covered)
