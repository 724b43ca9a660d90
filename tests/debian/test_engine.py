"""The engine's C tests on ARM, under QEMU. tests/algorithms has ARM among its own targets."""

import pytest

from ferrule.wire.sealing.ciphers import DEFAULT_SUITES
from tests.support import cross, suite_samples
from tests.support.c_programs import PROGRAMS, assert_all_passed
from tests.support.command import run

pytestmark = [pytest.mark.full, pytest.mark.parametrize("architecture", cross.ARM)]


@pytest.mark.parametrize("name", [*PROGRAMS, "test_suites"])
def test_c_program(architecture: str, name: str) -> None:
    suites = sorted({*DEFAULT_SUITES, *suite_samples.each_algorithm()})
    arguments = suites if name == "test_suites" else []
    result = run(*cross.emulator(architecture), cross.built(architecture, name), *arguments)
    assert_all_passed(name, result)


def test_libcrypto_is_loaded_where_it_is_offered(architecture: str) -> None:
    result = run(*cross.emulator(architecture), cross.built(architecture, "allocations"))
    in_use, _, allocations_afterwards = map(int, result.stdout.split())
    assert in_use and allocations_afterwards == 0
