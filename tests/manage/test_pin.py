"""The edits of `ferrule pin` and `add --read-only`. tests/system has them on running gateways."""

from pathlib import Path

import pytest

from ferrule.config import toml_reader
from ferrule.manage import site_change
from tests.support.lab import Site

A, B, C, D = (f"00:0e:8c:00:00:0{number}" for number in "abcd")


@pytest.fixture
def site(ferrule, monkeypatch):
    """Its gateways are not asked, and the edits are only saved."""
    monkeypatch.setattr(site_change, "plans_of", lambda *_: ({}, {}))
    return Site(Path(), "plc", "cell", "other")


def pins(site):
    return [a.hex(":") for a in toml_reader.read(site.file("plc")).config.peers[0].stations]


@pytest.mark.parametrize(
    "text",
    [
        f'stations = ["{A}", "{B}"]  # mine',
        f"stations=[ '{A.upper().replace(':', '-')}' , '{B}', ] # mine",
        f'stations = [  # mine\n    "{A}",  # a [drive]\n    "{B}"  # its port\n]',
        f'stations = ["{A}",  # mine\n  "{B}"]',
    ],
)
def test_a_list_as_users_write_it_is_edited_and_keeps_its_comments(ferrule, site, text):
    site.set_for_peer("plc", "cell", text)
    assert ferrule("pin", "site", "cell", C).status == 0
    assert pins(site) == [C, A, B]
    assert ferrule("pin", "site", "cell", D, "--replace", A, "--replace", B).status == 0
    assert pins(site) == [C, D] and "# mine" in site.file("plc").read_text()


def test_a_swap_reaches_the_rules_that_name_the_device(ferrule, site):
    site.append("cell", f'[[rule]]\nname = "r"\naction = "drop"\ndestination = "{A}"')
    assert ferrule("pin", "site", "cell", A, B).status == 0
    ferrule("pin", "site", "cell", C, D, "--replace", A).refused("one new address for each")
    assert ferrule("pin", "site", "cell", C, "--replace", A).status == 0
    assert pins(site) == [C, B] and f'destination = "{C}"' in site.file("cell").read_text()


def test_mistakes_change_nothing(ferrule, site):
    site.set_for_peer("plc", "other", f'stations = ["{B}"]')
    before = site.file("plc").read_text()
    ferrule("pin", "site", "cell", B).refused("is pinned to other")
    ferrule("pin", "site", "cell", C, "--replace", A).refused("not pinned to cell")
    ferrule("pin", "site", "cell", "ff:ff:ff:ff:ff:ff").refused("unicast")
    ferrule("pin", "site", "cel", A).refused("did you mean cell?")
    ferrule("open", "site/plc.toml", "r", "--for", "30").refused("such as 30min")
    ferrule("open", "site/plc.toml", "r", "--for", "25h").refused("up to 24h")
    assert site.file("plc").read_text() == before


def test_a_read_only_peers_rules_go_between_the_bans_and_the_rest(ferrule, site):
    site.append("cell", '[[rule]]\nname = "ban"\naction = "drop"\nclass = "dcp-reset"')
    site.append("cell", '# Mine\n[[rule]]\nname = "all"\naction = "protect"')
    assert ferrule("add", "site", "pc", "--peer=cell", "--peer=other", "--read-only").status == 0
    names = {
        n: [r.name for r in toml_reader.read(site.file(n)).config.rules] for n in ("cell", "other")
    }
    assert names["other"] == ["pc-reads", "pc-maintenance", "pc-nothing-else"]
    assert names["cell"] == ["ban", *names["other"], "all"]
    assert '# Mine\n[[rule]]\nname = "all"' in site.file("cell").read_text()


def test_a_gateway_that_is_not_there_yet_gets_its_file_and_is_named(ferrule):
    site = Site(Path(), "plc", "cell")
    outcome = ferrule("pin", "site", "cell", A)
    assert outcome.status == 1 and "the files have the change, but not plc" in outcome.err
    assert pins(site) == [A]


def test_a_station_that_has_moved_leaves_its_old_gateway_pinned(ferrule, site):
    site.set_for_peer("plc", "other", f'stations = ["{B}"]')
    assert ferrule("pin", "site", "cell", B, "--move").status == 0
    other = toml_reader.read(site.file("plc")).config.peers[1].stations
    assert pins(site) == [B] and other and B not in [address.hex(":") for address in other]
