"""The loader's ECDSA against NIST and OpenSSL."""

import hashlib
import random

import pytest
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, utils

from tests.algorithms.public_key.test_ecc import numbers, section
from tests.algorithms.targets import REFERENCE, Call, call
from tests.algorithms.test_p256 import N, encoded, private, public

both_back_ends = pytest.mark.parametrize(
    "target", ["host-sanitized", "m7-O2", pytest.param(REFERENCE, marks=pytest.mark.full)]
)


def verdicts(target, cases):
    calls = [
        Call("p256-verify", key=digest, text=point + r.to_bytes(32) + s.to_bytes(32), room=1)
        for point, digest, r, s in cases
    ]
    return [reply == b"\1" for reply in call(target, calls)]


def signed(scalar, digest):
    der = private(scalar).sign(digest, ec.ECDSA(utils.Prehashed(hashes.SHA256())))
    return public(scalar), digest, *utils.decode_dss_signature(der)


@both_back_ends
def test_nist_sigver(target):
    records = section("ECDSA/FIPS_186-3/SigVer.rsp", "P-256,SHA-256")
    cases = [
        (
            b"\4" + numbers(each, 32, "qx", "qy"),
            hashlib.sha256(bytes.fromhex(each["msg"])).digest(),
            int(each["r"], 16),
            int(each["s"], 16),
        )
        for each in records
    ]
    assert len(cases) == 15
    assert verdicts(target, cases) == [each["result"].startswith("P") for each in records]


@both_back_ends
def test_extreme_keys_and_hashes(target):
    """In the last case two equal points are added."""
    digests = [value.to_bytes(32) for value in (1, N + 1, 2**256 - 1)]
    cases = [signed(key, digest) for key, digest in zip((1, N - 1, 2), digests, strict=True)]
    cases.append(signed(7, random.Random("ecdsa").randbytes(32)))
    r = int.from_bytes(public(2)[1:33])
    cases.append((public(1), r.to_bytes(32), r, r))
    assert verdicts(target, cases) == [True] * 5


@both_back_ends
def test_what_must_not_pass(target):
    point, digest, r, s = signed(7, bytes(range(32)))
    cases = [(point, digest, *pair) for pair in [(0, s), (r, 0), (0, 0), (N, s), (r, N), (s, r)]]
    off_curve = encoded(int.from_bytes(point[1:33]), int.from_bytes(point[33:]) ^ 1)
    cases += [(key, digest, r, s) for key in (off_curve, bytes(65), public(8))]
    cases.append((public(1), (N - r).to_bytes(32), r, s))  # the sum is the point at infinity
    assert not any(verdicts(target, cases))
