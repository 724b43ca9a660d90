"""The tuned algorithms stay as fast and as small as they are, and meet their targets.

Nothing here is timed: counts, modelled cycles and sizes are the same in every run.
"""

import tomllib
from pathlib import Path

import pytest

from ferrule.bench import cases, run
from ferrule.bench.chips import CHIPS
from ferrule.bench.report import comparison, entries, peers
from ferrule.bench.results import OURS

RECORDED = tomllib.loads(Path(__file__).with_name("limits.toml").read_text())
CASES = RECORDED["gcc12"]
ALLOWANCE = 1.02


@pytest.fixture(scope="module")
def figures():
    chosen = [
        (CHIPS[cpu], cases.named(CHIPS[cpu], [f"{OURS} {name}" for name in names]))
        for cpu, names in CASES.items()
    ]
    return run.emulate_cases(chosen, run.Options(opts=["O2"]))


def guarded(case):
    found = {"flash": case.flash, "ram": case.ram}
    for each in case.measurements:
        if each.bytes in (0, 64, 1440):
            found[f"{each.operation}{each.bytes or ''}"] = each.instructions
    return found


@pytest.mark.parametrize(
    ("cpu", "name"), [(cpu, name) for cpu, names in CASES.items() for name in names]
)
def test_instructions_and_sizes_have_not_grown(figures, cpu, name):
    compiler = "gcc" + figures.toolchain.split()[1].partition(".")[0]
    if compiler not in RECORDED:
        pytest.skip(f"limits.toml has no figures for {compiler}")
    found, recorded = guarded(figures.find(cpu, "O2").find(name)), RECORDED[compiler][cpu][name]
    assert found.keys() == recorded.keys(), found
    assert {key: found[key] for key in found if found[key] > ALLOWANCE * recorded[key]} == {}


def test_the_m4_meets_the_targets_that_need_no_peer(figures):
    m4 = figures.find("m4", "O2")
    for operation in "encrypt", "decrypt":
        assert m4.find("ascon-aead128").find(operation, 1440).cycles <= 42 * 1440
    assert m4.find("aes128-gcm").context <= 4.5 * 1024
    assert m4.find("ecdh-p256").find("agree").cycles <= 1_500_000
    assert m4.find("ecdh-p256").heap == 0


def test_the_m3_takes_fewer_cycles_than_the_thesis(figures):
    (thesis,) = [each for each in comparison.compare(entries.processors(figures)) if each.study.cpu]
    cells = [
        cell
        for table in thesis.tables
        for row in table.cells
        for column, cell in zip(table.table.columns, row, strict=True)
        if (column.metric, column.bytes) == ("cycles", 1024) and cell.ours is not None
    ]
    assert len(cells) == 7
    assert [cell for cell in cells if cell.ours >= cell.theirs] == []
    assert figures.find("m3", "O2").find("umac64").ram <= 2048


@pytest.mark.full
def test_the_m4_is_ahead_of_every_peer_by_its_margin():
    margins = {"chacha20-poly1305": 0.9, "aes128-gcm": 0.75, "ecdh-p256": 1}
    options = run.Options(cpus=["m4"], opts=["O2"], only=list(margins), peers=True)
    (m4,) = entries.processors(run.emulate(options))
    fields = {field.algorithm: field for field in peers.fields(m4)}
    for name, margin in margins.items():
        assert len(fields[name].peers) == 3
        for column, ratio in zip(fields[name].columns, fields[name].ratios, strict=True):
            assert ratio <= margin or column.operation == "keygen", (name, column)
