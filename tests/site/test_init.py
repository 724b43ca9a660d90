import os
import stat
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.serialization import load_pem_private_key

from ferrule import files
from ferrule.config import keys, toml_reader
from ferrule.errors import BadInput


def peers(name):
    return [peer.name for peer in toml_reader.load(Path(f"line/{name}.toml")).config.peers]


def test_a_hub_and_its_spokes_list_each_other(ferrule):
    assert ferrule("init", "line", "plc", "c1", "förder.2").status == 0
    assert [peers(name) for name in ("plc", "c1", "förder.2")] == [
        ["c1", "förder.2"],
        ["plc"],
        ["plc"],
    ]
    hub, spoke = (toml_reader.load(Path(f"line/{name}.toml")) for name in ("plc", "c1"))
    assert hub.config.peers[0].public_key == keys.public_bytes(spoke.key)
    assert spoke.config.peers[0].address == hub.config.address
    assert spoke.config.peers[0].suites == ("aes128-gcm",)


def test_a_mesh(ferrule):
    assert ferrule("init", "line", "plc", "c1", "c2", "--mesh").status == 0
    assert peers("c1") == ["plc", "c2"]


def test_keys_are_private_distinct_pkcs8(ferrule):
    ferrule("init", "deep/line", "plc", "c1")
    paths = sorted(Path("deep/line").glob("*.key"))
    names = ["admin", "c1", "plc", "recovery", "update-spare", "update"]
    assert [path.stem for path in paths] == names
    assert len({path.read_bytes() for path in paths}) == len(names)
    for path in paths:
        assert stat.S_IMODE(path.stat().st_mode) == 0o600
        assert path.read_text().startswith("-----BEGIN PRIVATE KEY-----")
        assert load_pem_private_key(path.read_bytes(), None).curve.name == "secp256r1"


def test_the_commented_settings_work_and_show_the_defaults(ferrule):
    ferrule("init", "line", "plc", "c1")
    path = Path("line/plc.toml")
    before = toml_reader.load(path).config
    lines = path.read_text().splitlines()
    path.write_text("\n".join(line.lstrip("# ") if " = " in line else line for line in lines))
    after = toml_reader.load(path).config
    assert (str(after.ipv4), str(after.router)) == ("192.168.0.10/24", "192.168.0.1")
    for setting in ("rekey_seconds", "max_delay_ms", "mtu"):
        assert getattr(after, setting) == getattr(before, setting)


@pytest.mark.parametrize("name", ["plc.toml", "c1.key", "admin.key"])
def test_nothing_is_overwritten(ferrule, name):
    Path(name).write_text("precious")
    ferrule("init", ".", "plc", "c1").refused(name, "exists")
    assert os.listdir() == [name] and Path(name).read_text() == "precious"


def test_a_dangling_link_is_not_followed(ferrule):
    Path("c1.key").symlink_to("elsewhere")
    ferrule("init", ".", "plc", "c1").refused("c1.key exists")


def test_a_failure_half_way_leaves_nothing(ferrule, monkeypatch):
    create = files.create

    def fill_the_disk(path, data, **options):
        if path.name == "c1.key":
            raise BadInput("no space left on device")
        create(path, data, **options)

    monkeypatch.setattr(files, "create", fill_the_disk)
    ferrule("init", "deep/line", "plc", "c1").refused("no space")
    assert os.listdir() == []


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("", "is empty"),
        ("../up", "letters, digits"),
        (".hidden", "letters, digits"),
        ("cell 1", "letters, digits"),
        ('a"b', "letters, digits"),
        ("x" * 32, "shorten it to 31"),
        ("ö" * 16, "shorten it to 31"),
        ("Admin", "administrator"),
        ("PLC", "repeats 'plc'"),
    ],
)
def test_bad_names(ferrule, name, cause):
    ferrule("init", "line", "plc", name).refused(cause)
    assert os.listdir() == []


def test_the_most_spokes(ferrule):
    spokes = [f"c{number}" for number in range(257)]
    ferrule("init", "line", "plc", *spokes).refused("256 at most")
    assert ferrule("init", "line", "plc", *spokes[:256]).status == 0
    assert peers("plc") == spokes[:256]


def test_a_file_in_the_folders_place(ferrule):
    Path("line").touch()
    ferrule("init", "line", "plc", "c1").refused("line: not a folder")
