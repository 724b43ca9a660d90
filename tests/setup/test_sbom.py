"""The bill of materials, from the programs as they were built."""

import json
import re
import sys

import pytest

from ferrule.errors import Failure
from setup import sbom


def test_every_library_has_a_version_and_a_licence(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["sbom", str(tmp_path / "sbom.json")])
    assert sbom.main() == 0
    document = json.loads((tmp_path / "sbom.json").read_text())
    components = {each["bom-ref"]: each for each in document["components"]}
    uses = {each["ref"]: set(each["dependsOn"]) for each in document["dependencies"]}
    assert uses["firmware"] >= {"FreeRTOS kernel", "lwIP", "LibTomCrypt", "CMSIS Core", "newlib"}
    assert "LibTomCrypt" in uses["daemon"] and "FreeRTOS kernel" not in uses["daemon"]
    assert "scapy" in uses["command line"] and "pytest" not in uses["command line"]
    assert set().union(*uses.values()) == set(components)
    table = capsys.readouterr().out
    for name, component in components.items():
        assert re.match(r"\d+\.", component["version"]) and name in table
        assert component["licenses"][0]["license"]["name"] != "not stated", name


def test_a_library_that_is_not_listed_is_an_error():
    with pytest.raises(Failure, match=r"zlib/inflate\.c is linked"):
        sbom.library_of(".deps/zlib/inflate.c")
