"""The handshake's P-256 against NIST, OpenSSL and Python's integers."""

import itertools
import random

import pytest
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from tests.algorithms.public_key.test_ecc import numbers, section
from tests.algorithms.targets import REFERENCE, Call, call, every_target

P = 2**256 - 2**224 + 2**192 + 2**96 - 1
N = 0xFFFFFFFF00000000FFFFFFFFFFFFFFFFBCE6FAADA7179E84F3B9CAC2FC632551
B = 0x5AC635D8AA3A93E7B3EBBD55769886BC651D06B0CC53B0F63BCE3C3E27D2604B


def private(scalar):
    return ec.derive_private_key(scalar, ec.SECP256R1())


def public(scalar):
    return private(scalar).public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)


def shared(scalar, point):
    peer = ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), point)
    return private(scalar).exchange(ec.ECDH(), peer)


def derivation(scalar):
    return Call("p256-key", key=scalar.to_bytes(32), room=65)


def agreement(scalar, point):
    return Call("p256-ecdh", key=scalar.to_bytes(32), text=point, room=32)


def y_of(x):
    y = pow(x**3 - 3 * x + B, (P + 1) // 4, P)
    return y if (y * y - x**3 + 3 * x - B) % P == 0 else None


def encoded(x, y):
    return b"\4" + x.to_bytes(32) + y.to_bytes(32)


def some(target, items, count):
    """All of them, but on the M3, where each multiplication takes ten times as long."""
    return list(items)[:count] if target.startswith("m3") else list(items)


def elements():
    """Words that are all zeros or all ones carry furthest."""
    rng = random.Random("field")
    words = [0, 0, 1, 2**31, 2**32 - 2, 2**32 - 1, 2**32 - 1]
    edges = [0, 1, 2, P - 1, P - 2, P // 2, P // 2 + 1, 2**256 - P, 2**224, 2**96 - 1, 2**255]
    yield from itertools.product(edges, edges)
    for _ in range(1500):
        choices = [*words, rng.getrandbits(32), rng.getrandbits(32)]
        yield tuple(sum(rng.choice(choices) << 32 * i for i in range(8)) % P for _ in "ab")


def test_the_field_with_32_bit_limbs_in_c():
    """Only the reference's probe has that one."""
    test_the_field_agrees_with_pythons_integers(REFERENCE)


@every_target
def test_the_field_agrees_with_pythons_integers(target):
    pairs = list(elements())
    calls = [
        Call("p256-field", key=a.to_bytes(32, "little"), text=b.to_bytes(32, "little"), room=96)
        for a, b in pairs
    ]
    inverse = pow(2**256, -1, P)
    for (a, b), reply in zip(pairs, call(target, calls), strict=True):
        found = [int.from_bytes(reply[i : i + 32], "little") for i in (0, 32, 64)]
        assert found == [(a + b) % P, (a - b) % P, a * b * inverse % P], f"{a:x}, {b:x}"


@every_target
def test_scalars_near_the_ends_and_of_every_digit(target):
    """For 2 and n - 2 the last addition is of two equal points."""
    ends = [scalar for k in (2, 1, *range(3, 19), 31, 32, 33) for scalar in (k, N - k)]
    repeated = [int(f"{digit:x}" * 63, 16) for digit in range(1, 16)]
    scalars = some(target, [*ends, *repeated, 2**255, N // 2, N // 2 + 1], 4)
    assert call(target, map(derivation, scalars)) == [public(scalar) for scalar in scalars]


@every_target
def test_ecdh_with_seeded_keys_and_extreme_points(target):
    rng = random.Random("ecdh")
    xs = [x for x in (*range(6), *range(P - 6, P)) if y_of(x)]
    points = [encoded(x, y) for x in xs for y in (y_of(x), P - y_of(x))]
    points += [public(rng.randrange(1, N)) for _ in range(12)]
    pairs = some(target, ((rng.randrange(1, N), point) for point in points), 2)
    assert call(target, [agreement(*pair) for pair in pairs]) == [shared(*pair) for pair in pairs]


@every_target
def test_ecdh_passes_nist_kas(target):
    records = section("ECDH/KASValidityTest_ECCStaticUnified_NOKC_ZZOnly_init.fax", "EC - SHA256")
    records = some(target, (each for each in records if each["result"].startswith("P")), 1)
    calls = [
        agreement(int(each["dsiut"], 16), b"\4" + numbers(each, 32, "qscavsx", "qscavsy"))
        for each in records
    ]
    assert call(target, calls) == [numbers(each, 32, "z") for each in records]


@pytest.mark.parametrize("target", ["host-sanitized", "m7-O2", "m3-Os", REFERENCE])
def test_bad_keys_are_refused(target):
    good = public(7)
    x, y = int.from_bytes(good[1:33]), int.from_bytes(good[33:])
    points = [
        bytes(65),
        encoded(0, 0),
        encoded(x, y + 1),
        encoded(P, y_of(0)),
        encoded(P + 5, y_of(5)),
        encoded(2**256 - 1, 2**256 - 1),
        *(bytes([form]) + good[1:] for form in (2, 3, 6, 7)),
    ]
    calls = [agreement(7, point) for point in points]
    for scalar in 0, N, N + 1, 2**256 - 1:
        calls += [derivation(scalar), agreement(scalar, good)]
    assert call(target, calls) == [None] * len(calls)
