"""Runs the C test programs, which `make c-tests` builds under ASan and UBSan."""

from pathlib import Path

import pytest

from ferrule import paths
from ferrule.config import suites
from ferrule.wire.sealing.ciphers import DEFAULT_SUITES
from tests.support import suite_samples
from tests.support.command import run

FOLDER = Path(__file__).parent
PROGRAMS = sorted(source.stem for source in FOLDER.glob("test_*.c"))
PROGRAMS.remove("test_suites")
ENCRYPTIONS = {suite.encryption: [] for suite in suites.catalogue()}
for each in suites.catalogue():
    ENCRYPTIONS[each.encryption].append(each.name)


def assert_passes(name, *arguments, folder="host", **options):
    result = run(paths.root() / "build" / folder / name, *arguments, **options)
    output = result.stdout + result.stderr
    assert result.returncode == 0, output
    assert output.count("[       OK ]") == (FOLDER / f"{name}.c").read_text().count("\nTEST(")


@pytest.mark.parametrize("name", PROGRAMS)
def test_c_program(name):
    assert_passes(name)


@pytest.mark.parametrize("suite", ["aes128-gcm", "aes128-cbc+umac64", "xxtea+umac96"])
def test_each_form_of_frame_under_sanitizers(suite):
    assert_passes("test_suites", suite)


@pytest.mark.parametrize("suite", dict.fromkeys([*DEFAULT_SUITES, *suite_samples.each_algorithm()]))
def test_a_suite_of_each_algorithm(suite):
    assert_passes("test_suites", suite, folder="host/plain")


@pytest.mark.full
@pytest.mark.parametrize("encryption", ENCRYPTIONS)
def test_every_suite(encryption):
    assert_passes("test_suites", *ENCRYPTIONS[encryption], folder="host/plain")


@pytest.mark.full
def test_every_second_power_cut_of_an_update():
    assert_passes("test_loader", "all", folder="host/plain", timeout=1800)
