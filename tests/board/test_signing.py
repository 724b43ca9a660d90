"""`ferrule sign` beside imgtool's own command, judged by the loader's code."""

import ctypes as c
import random
import stat
from pathlib import Path

import pytest

from ferrule import paths
from ferrule.board import signed_image
from ferrule.config import keys
from ferrule.site import update_keys
from tests.support import updates, version1

SITE = Path("line")


class Span(c.Structure):
    _fields_ = (("data", c.c_char_p), ("size", c.c_size_t))


def refusal(data, *signers):
    library = c.CDLL(str(paths.root() / "build/host/libferrule.so"))
    library.frl_image_parse.restype = library.frl_image_verify.restype = c.c_char_p
    image, listed = c.create_string_buffer(256), b"".join(signers).rjust(3 * 65, b"\0")
    return library.frl_image_parse(image, Span(data, len(data))) or library.frl_image_verify(
        image, listed
    )


@pytest.fixture
def owner(ferrule):
    assert ferrule("init", SITE, "plc", "cell1").status == 0
    return update_keys.known(SITE)


def test_imgtool_and_the_loader_accept_what_we_sign(ferrule, owner):
    outcome = ferrule("sign", SITE, "-o", "new.bin", "--version", "1.2.3")
    assert outcome.status == 0 and outcome.out.startswith("Wrote new.bin: firmware 1.2.3")
    verdict = updates.imgtool("verify", "--key", SITE / "update.pub", "new.bin")
    assert verdict.returncode == 0 and "correctly validated" in verdict.stdout
    assert updates.imgtool("verify", "--key", SITE / "update-spare.pub", "new.bin").returncode != 0
    data = Path("new.bin").read_bytes()
    assert data[0x400:].startswith(updates.code()) and refusal(data, *owner) is None
    assert b"does not have" in refusal(data, keys.public_bytes(keys.load(SITE / "admin.key")))
    assert stat.S_IMODE((SITE / "update.key").stat().st_mode) == 0o600
    assert "firmware 1.2.3" in (SITE / "history.jsonl").read_text()


@pytest.mark.parametrize("options", [[], ["--pad", "--pad-sig", "--public-key-format", "full"]])
def test_the_loader_accepts_what_imgtool_signs_alone(tmp_path, options):
    assert updates.imgtool("keygen", "-k", tmp_path / "k.pem", "-t", "ecdsa-p256").returncode == 0
    source = paths.firmware_image().with_suffix(".bin")
    data = updates.sign_with_imgtool(
        tmp_path / "k.pem", source, tmp_path / "i.bin", "1.2.3+4", *options
    )
    image = signed_image.parse(data)
    assert (image.version, image.security_counter) == ("1.2.3+4", 0x0102_0003)
    assert refusal(image.data, keys.public_bytes(keys.load(tmp_path / "k.pem"))) is None


@pytest.mark.parametrize("size", [500, pytest.param(None, marks=pytest.mark.full)])
def test_a_change_to_any_signed_byte_is_refused(size):
    key, rng = keys.generate(), random.Random("bytes")
    public = keys.public_bytes(key)
    data = signed_image.sign(updates.code()[:size], key, "1.0.0", spare_key=public).data
    assert refusal(data, public) is None
    for at in range(data.rindex(b"\x07\x69", 0, -140)):
        changed = data[:at] + bytes([data[at] ^ 1 << rng.randrange(8)]) + data[at + 1 :]
        assert refusal(changed, public), at


def test_a_bad_file_is_refused_before_any_board_is_asked(ferrule, owner):
    good = signed_image.sign(bytes(500), keys.generate(), "1.0.0").data
    Path("code.bin").write_bytes(bytes(500))
    Path("large.bin").write_bytes(bytes(300_000))
    layout = "--header-size", "0x400", "--pad-header", "--slot-size", "0x60000", "-v", "1.0.0"
    updates.imgtool("sign", *layout, "code.bin", "unsigned.bin")
    updates.imgtool("sign", *layout, "-k", SITE / "update.key", "large.bin", "huge.bin")
    for data, words in [
        (b"", "is no signed image"),
        (updates.code(), "is no signed image"),
        (good[:-30], "cut short"),
        (good[:20], "cut short"),
        (good[:1100] + b"x" + good[1101:], "altered"),
        (Path("unsigned.bin").read_bytes(), "not signed with ECDSA"),
        (Path("huge.bin").read_bytes(), "too large"),
    ]:
        Path("image.bin").write_bytes(data)
        ferrule("update", SITE, "image.bin").refused("image.bin", words)


def test_the_spare_replaces_a_lost_key(ferrule, owner):
    (SITE / "update.key").unlink()
    ferrule("sign", SITE, "-o", "new.bin").refused("update.key is not there")
    assert ferrule("sign", SITE, "-o", "new.bin", "--replace-key").status == 0
    data, now = Path("new.bin").read_bytes(), update_keys.known(SITE)
    assert refusal(data, owner.spare) is None and refusal(data, owner.key)
    assert now.key == owner.spare and now.spare not in owner and now.spare in data


def test_keys_stay_as_they_are_unless_there_is_an_image(ferrule, owner, monkeypatch):
    ferrule("sign", SITE, "-o", "nowhere/new.bin", "--replace-key").refused("cannot write it")
    monkeypatch.setattr(signed_image, "_SIZE_MAX", 1000)
    ferrule("sign", SITE, "-o", "new.bin", "--replace-key").refused("is too large")
    assert update_keys.known(SITE) == owner and not Path("new.bin").exists()


def test_a_site_of_the_first_release_gets_its_keys_and_a_slip_costs_none(ferrule, tmp_path):
    version1.install(tmp_path)
    ferrule("sign", ".", "-o", "plc.key").refused("is not a signed image")
    ferrule("sign", ".", "-o", "new.bin", "--version", "1.2").refused("three numbers")
    outcome = ferrule("sign", ".", "-o", "new.bin")
    assert outcome.status == 0 and "update-spare.key to a safe place" in outcome.err
    assert refusal(Path("new.bin").read_bytes(), *update_keys.known(tmp_path)) is None


def test_nobody_else_gets_the_name_of_an_update_key_that_is_kept_elsewhere(ferrule, owner):
    (SITE / "update-spare.key").unlink()
    ferrule("add", SITE, "update-spare").refused("signs firmware")
    ferrule("admin", SITE, "Update-Spare").refused("signs firmware")
    ferrule("init", "other", "plc", "update").refused("signs firmware")
