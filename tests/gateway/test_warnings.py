"""`ferrule status` words a warning as the gateway's log does, and only adds details."""

import re
from importlib import metadata

from ferrule import paths
from ferrule.manage.status import ENGINE_WARNINGS, HARMLESS_DROPS
from tests.support import engine


def test_the_command_line_has_the_words_of_every_warning():
    for template, text in zip(ENGINE_WARNINGS.values(), engine.warnings(), strict=True):
        assert re.fullmatch(".*".join(map(re.escape, re.split("{.*?}", template))), text)


def test_the_command_line_knows_which_drops_are_harmless():
    assert engine.harmless_drops() == HARMLESS_DROPS


def test_firmware_and_daemon_have_the_packages_version():
    header = (paths.root() / "gateway/version.h").read_text()
    assert f'FRL_VERSION "{metadata.version("ferrule")}"' in header
