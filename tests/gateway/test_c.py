"""Runs the C test programs, which `make c-tests` builds under ASan and UBSan."""

import pytest

from ferrule import paths
from ferrule.config import suites
from ferrule.wire.sealing.ciphers import DEFAULT_SUITES
from tests.support import suite_samples
from tests.support.c_programs import PROGRAMS, assert_all_passed
from tests.support.command import run

ENCRYPTIONS = {suite.encryption: [] for suite in suites.catalogue()}
for each in suites.catalogue():
    ENCRYPTIONS[each.encryption].append(each.name)


def assert_passes(name, *arguments, folder="host", **options):
    result = run(paths.root() / "build" / folder / name, *arguments, **options)
    assert_all_passed(name, result)


@pytest.mark.parametrize("name", PROGRAMS)
def test_c_program(name, monkeypatch):
    if name == "manage/test_power":  # This check of ASan's makes each longjmp() very slow.
        monkeypatch.setenv("ASAN_OPTIONS", "detect_stack_use_after_return=0")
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
    assert_passes("manage/test_loader", "all", folder="host/plain", timeout=1800)
