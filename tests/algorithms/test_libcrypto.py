"""The Linux daemon's back ends, with OpenSSL's libcrypto and without it."""

import subprocess

import pytest

from ferrule import paths
from tests.algorithms import published, seeded, targets
from tests.algorithms.test_backends import sealed_by_the_reference
from tests.support import cross

ON_ARM = [pytest.param(f"linux-{each}-libcrypto", marks=pytest.mark.full) for each in cross.ARM]
either = pytest.mark.parametrize("target", ["host-libcrypto", "host-fallback", *ON_ARM])


@either
@pytest.mark.parametrize("row", ["gcm", "gmac", "chacha20-poly1305"])
def test_published_vectors_and_seeded_cases(row, target):
    targets.check(target, [*published.cases(row), *seeded.cases(row)])


@either
@pytest.mark.parametrize(
    "name", ["aes128-gcm", "aes192-gcm", "aes256-gcm", "aes128-gmac", "chacha20-poly1305"]
)
def test_it_agrees_with_the_reference(name, target):
    targets.check(target, sealed_by_the_reference(name))


def test_the_library_is_used_and_allocates_only_as_it_is_loaded():
    printed = subprocess.run([targets.built("allocations")], capture_output=True, check=True).stdout
    in_use, to_load, afterwards = map(int, printed.split())
    assert in_use, "libcrypto.so.3 was not loaded: install Debian's libssl3"
    assert to_load > 100 and afterwards == 0


def test_no_copy_of_an_aes_key_outlives_forgetting():
    printed = subprocess.run([targets.built("residue")], capture_output=True, check=True).stdout
    copies = [int(word) for word in printed.split()]
    assert all(copies[::2]) and copies[1::2] == [0, 0, 0]


def test_the_daemon_has_it():
    daemon = paths.daemon_program().read_bytes()
    assert b"libcrypto.so.3\0" in daemon and b"EVP_EncryptUpdate\0" in daemon
