"""Security fixes to code that we link, which Debian has and another system's package may lack."""

from pathlib import Path

from ferrule.errors import Failure


def constant_ladder(libtomcrypt: Path) -> None:
    """CVE-2026-146431: the ladder skips a scalar's leading zero digits, which shows in its time.

    A P-256 scalar is below the prime, so the prime's number of digits covers every one.
    """
    file = libtomcrypt / "src/pk/ecc/ltc_ecc_mulmod_timing.c"
    text = file.read_bytes().replace(b"mp_get_digit_count(k)", b"mp_get_digit_count(modulus)")
    if not any(b"digidx =" in line and b"(modulus)" in line for line in text.splitlines()):
        raise Failure(f"cannot tell whether {file.name} has the fix for CVE-2026-146431")
    file.write_bytes(text)
