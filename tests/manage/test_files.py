"""What needs no running gateway: settings, keys, differences, and bad input."""

import os
import shutil
from pathlib import Path

import pytest
from prometheus_client import CollectorRegistry, generate_latest
from prometheus_client.parser import text_string_to_metric_families

from ferrule import files
from ferrule.config import binary, keys, toml_reader
from ferrule.daemon import state
from ferrule.manage import difference, metrics, status
from tests.support import version1


def new_key():
    return keys.format_public(keys.public_bytes(keys.generate()))


KEY = new_key()
ADDRESS = 'ipv4_address = "192.168.0.10/24"\n'


@pytest.fixture
def site(ferrule):
    assert ferrule("init", "site", "plc", "cell1").status == 0
    return Path("site")


def prepend(path, text):
    path.write_text(f"{text}\n{path.read_text()}")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('syslog = "192.168.0.5"', "syslog: needs ipv4_address"),
        ('snmp_community = "x"', "snmp_community: needs ipv4_address"),
        (ADDRESS + 'syslog = "logs.example"', "must be an address"),
        (ADDRESS + 'syslog = "192.168.0.5:0"', "port must be from 1"),
        (ADDRESS + 'syslog = "127.0.0.1"', "cannot send to"),
        (ADDRESS + 'syslog = "10.0.0.5"', "add ipv4_router"),
        (ADDRESS + 'snmp_community = "two words"', "without spaces"),
        ('ipv4_address = "dhcp"\nipv4_router = "192.168.0.1"', "with a fixed address"),
        ('host = "http://x/"', "host: must be"),
        (f'public_key = "{KEY}"', "has no key_file"),
        ('read_only_keys = "B"', "needs a name"),
        ('read_only_keys.noc = "B"', "noc: malformed"),
        (f'read_only_keys.admin = "{KEY}"', "has the name or the key of admin"),
        (
            "".join(f'read_only_keys.k{i} = "{new_key()}"\n' for i in range(8)),
            "takes 8 such keys",
        ),
    ],
)
def test_a_wrong_setting_is_named(ferrule, site, text, words):
    prepend(site / "plc.toml", text)
    ferrule("check", site / "plc.toml").refused("site/plc.toml:", words)


def test_check_shows_no_community(ferrule, site):
    prepend(
        site / "plc.toml", 'ipv4_address = "DHCP"\nsnmp_community = "hush"\nsyslog = "10.0.0.5"'
    )
    out = ferrule("check", site / "plc.toml").out
    assert "dhcp" in out and "10.0.0.5:514" in out and "hush" not in out


def admins(path):
    return {a.name: a.read_only for a in toml_reader.read(path).config.admins}


def test_keys_come_change_their_role_and_go(ferrule, site):
    assert ferrule("admin", site, "recovery", "--remove").status == 0
    original = (site / "plc.toml").read_text()
    assert ferrule("admin", site, "j.müller", "--read-only").status == 0
    assert (site / "j.müller.key").stat().st_mode & 0o777 == 0o600
    assert ferrule("add", site, "cell2").status == 0
    assert admins(site / "cell2.toml") == {"admin": False, "j.müller": True}
    ferrule("admin", site, "admin", "--remove").refused("nobody to manage")
    ferrule("admin", site, "plc").refused("repeats")
    ferrule("admin", site, "noc", "--remove").refused("no administrator noc")

    public_key = keys.public_bytes(keys.load(site / "j.müller.key"))
    (site / "j.müller.key").rename("elsewhere.key")
    assert ferrule("admin", site, "j.müller").status == 0
    listed = toml_reader.read(site / "plc.toml").config.admins[-1]
    assert (listed.public_key, listed.read_only) == (public_key, False)
    assert ferrule("admin", site, "j.müller", "--remove").status == 0
    assert ferrule("remove", site, "cell2").status == 0
    assert (site / "plc.toml").read_text().replace('lldp_peer = "cell1"\n', "") == original


def test_a_folder_from_before_management_gains_its_administrator(ferrule, tmp_path):
    version1.install(tmp_path)
    ferrule("status", "plc.toml", "--host", "127.0.0.1").refused("lists no key", "ferrule admin")
    files.create(tmp_path / "admin.key", keys.to_pem(key := keys.generate()), secret=True)
    assert ferrule("admin", ".", "admin").status == 0
    assert toml_reader.read(tmp_path / "plc.toml").config.admins[0].public_key == keys.public_bytes(
        key
    )


def test_a_board_with_its_own_key_is_checked_and_replaced_but_makes_no_image(ferrule, site):
    public_key = keys.format_public(keys.public_bytes(keys.load(site / "cell1.key")))
    file = site / "cell1.toml"
    file.write_text(
        file.read_text().replace('key_file = "cell1.key"', f'public_key = "{public_key}"')
    )
    (site / "cell1.key").unlink()
    assert public_key in ferrule("check", file).out
    ferrule("image", file, "-o", "x.hex").refused("has made its own key")
    assert ferrule("replace", site, "cell1").status == 0
    assert (
        toml_reader.load(file).config.address
        == toml_reader.load(site / "plc.toml").config.peers[0].address
    )


def test_bad_input_to_the_commands(ferrule, site):
    file = site / "plc.toml"
    ferrule("status", site, "--host", "127.0.0.1").refused("is a folder")
    ferrule("status", file, "--host", "a b").refused("--host")
    ferrule("status", file, "--host", "127.0.0.1", "--key", file).refused("not a PEM private key")
    ferrule("log", "missing.toml").refused("missing.toml")
    ferrule("rotate", site, "cel1").refused("did you mean cell1")
    ferrule("metrics", site, "--listen", "http").refused("give a port")
    ferrule("enroll", file, "--port", "/dev/null").refused("ipv4_address: missing")
    for command in ("status", "apply", "log", "rekey", "reboot"):
        outcome = ferrule(command, file)
        assert (
            outcome.status == 1
            and "no gateway of" in outcome.err
            and "set ipv4_address" in outcome.err
        )
    outcome = ferrule("status", site)
    assert outcome.status == 1 and outcome.out.count("NO ANSWER") == 2
    prepend(file, ADDRESS)
    ferrule("enroll", file, "--port", "nothing").refused("nothing: cannot open it")
    for name in ("admin", "recovery"):
        (site / f"{name}.key").unlink()
    ferrule("status", file, "--host", "127.0.0.1").refused("--key")


def test_enrolling_a_board_that_is_silent_changes_no_file(ferrule, site):
    prepend(site / "cell1.toml", ADDRESS)
    before = {path: path.read_bytes() for path in site.iterdir()}
    ours, theirs = os.openpty()
    outcome = ferrule("enroll", site / "cell1.toml", "--port", os.ttyname(theirs), "--timeout", 0.2)
    os.close(ours)
    os.close(theirs)
    assert outcome.status == 1 and "run `ferrule flash` first" in outcome.err
    assert {path: path.read_bytes() for path in site.iterdir()} == before


def test_the_difference_is_in_the_files_words_and_shows_no_secret(tmp_path):
    file = version1.install(tmp_path)
    old = binary.compile_config(toml_reader.load(file).config)
    shutil.copy(version1.FIXTURES / "version1-policy.toml", file)
    prepend(file, ADDRESS + 'snmp_community = "hush"')
    new = binary.compile_config(toml_reader.load(file).config)
    lines = [str(change) for change in difference.between(binary.records_of(old), new)]
    assert "+ snmp_community" in lines and "hush" not in "".join(lines)
    assert not any(bytes(range(32)).hex()[:8] in line for line in lines)
    rules = toml_reader.load(file).config.rules
    assert {f"+ rule {rule.name}" for rule in rules} <= set(lines) and len(rules) > 1

    text = file.read_text()
    head, first, *others = text.split("[[rule]]")
    file.write_text("[[rule]]".join([head, *others]) + f"\n[[rule]]{first}")
    moved = binary.compile_config(toml_reader.load(file).config)
    assert [
        c.key for c in difference.between(binary.records_of(new), moved) if c.key != "preshared key"
    ] == ["order of rules"]


def test_stored_files_of_this_release_open_whole(tmp_path, monkeypatch):
    file = version1.install(tmp_path)
    old_entry = toml_reader.read(file)
    shutil.copy(version1.FIXTURES / "managed1.toml", file)
    slot = version1.binary_form("slot1-managed")
    assert binary.compile_config(toml_reader.read(file).config) == binary.unpack_slot(slot)[1]

    monkeypatch.setenv("STATE_DIRECTORY", str(tmp_path))
    shutil.copy(version1.FIXTURES / "state1.json", state.path_of(file))
    assert state.State(file).choose(old_entry).record.slot == slot


def engine_status(**changes):
    peer = {"name": "b", "state": "secured", "last_error": None}
    ports = {role: {"link": True} for role in ("plant", "network")}
    links = {role: {"half_duplex": False} for role in ports}
    return {**ports, "links": links, "plant_held": None, "peers": [peer | changes]} | {
        key: [] for key in ("findings", "recent_drops", "stations")
    }


def test_a_dead_link_is_explained_in_words():
    assert status.problems(engine_status()) == []
    for reason in ("wrong key: ...", "no common suite: ...", "no answer: ..."):
        assert status.problems(engine_status(state="down", last_error=reason)) == [
            f"b is down: {reason}"
        ]
    half = engine_status()
    half["links"]["plant"]["half_duplex"] = True
    assert status.problems(half)[0].startswith("the plant link is half duplex")


def test_a_name_stays_plain_text_in_metrics():
    name = 'a"} 9\nevil{b="\\'
    registry = CollectorRegistry()
    registry.register(
        type("One", (), {"collect": lambda _: metrics.families({name: {"error": ""}})})()
    )
    (family,) = text_string_to_metric_families(generate_latest(registry).decode())
    assert [(s.name, s.labels, s.value) for s in family.samples] == [
        ("ferrule_up", {"gateway": name}, 0)
    ]
