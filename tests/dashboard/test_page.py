"""What the dashboard serves, from statuses that are given to it."""

import re
import time

import pytest

from ferrule.dashboard import server, view
from ferrule.dashboard.watcher import SAMPLE_SECONDS, Sample, Snapshot

MARKUP = '<img src=x onerror="alert(1)">`<b>`'


def peer(name, state="secured", in_clear=False):
    return {"name": name, "state": state, "in_clear": in_clear, "suite": "aes", "key_age": 5}


def running(*peers, **more):
    return {"kind": "linux", "peers": list(peers), "stations": [], "problems": [], **more}


def snapshot(statuses, **more):
    peers = {name: [p["name"] for p in (s or {}).get("peers", ())] for name, s in statuses.items()}
    empty = {"samples": {}, "events": [], "labels": {}, "notes": []}
    return Snapshot(statuses, peers, **empty | more)


def get(taken, path="/", host="localhost:9746", listen="127.0.0.1", method="GET"):
    client = server.create_app("site", lambda: taken, listen, listen).test_client()
    return client.open(path, method=method, headers={"Host": host})


PAIR = snapshot({"a": running(peer("b")), "b": running(peer("a"))})


def hostile():
    """Markup in every name and message."""
    drop = dict.fromkeys(("reason", "rule", "service", "peer", "source", "destination"), MARKUP)
    drop |= {"claimed": True, "count": 1, "age": 1, "first": MARKUP, "last": MARKUP}
    status = running(peer("b") | {"suite": MARKUP}, problems=[MARKUP], recent_drops=[drop])
    status |= {"version": MARKUP, "stations": [{"address": MARKUP, "peer": None}]}
    event = {"time": None, "gateway": MARKUP, "severity": MARKUP, "text": MARKUP}
    statuses = {MARKUP: status, "b": {"error": MARKUP}}
    return snapshot(statuses, events=[event], labels={MARKUP: MARKUP}, notes=[MARKUP])


def test_markup_is_escaped_and_nothing_comes_from_outside():
    answer = get(hostile())
    assert answer.text.count("&lt;img") > 15 and "<img" not in answer.text
    assert "default-src 'none'" in answer.headers["Content-Security-Policy"]
    files = re.findall(r'(?:src|href)="(?!data:)([^"]+)"', answer.text)
    assert files == ["dashboard.css", "dashboard.js"]
    for text in [answer.text, *(get(PAIR, f"/{name}").text for name in files)]:
        assert "://" not in text and len(text) > 1000


@pytest.mark.parametrize(
    ("listen", "host", "status"),
    [
        ("127.0.0.1", "127.0.0.1:1", 200),
        ("127.0.0.1", "[::1]", 200),
        ("127.0.0.1", "evil.example", 403),
        ("127.0.0.1", "localhost.evil.example:9746", 403),
        ("127.0.0.1", "192.0.2.1", 403),
        ("127.0.0.1", "[", 403),
        ("192.0.2.1", "192.0.2.1", 200),
        ("0.0.0.0", "192.0.2.1:80", 200),
        ("0.0.0.0", "evil.example", 403),
    ],
)
def test_a_foreign_host_is_refused(listen, host, status):
    assert get(PAIR, "/live", host, listen).status_code == status


def test_it_takes_no_request_that_could_change_anything():
    assert {get(PAIR, method=each).status_code for each in ("POST", "PUT", "DELETE")} == {405}


def test_the_line_works_only_if_every_gateway_and_link_does():
    def headline(**statuses):
        return re.search(r"</span> ([^<]+)</b>", get(snapshot(statuses), "/live").text)[1]

    well = running(peer("b"))
    assert headline(a=well, b=running(peer("a"))) == "The line works"
    assert headline(a=well, b=None) == "Not everything is known"
    assert headline(a=well, b={"error": "off"}) == "Not every gateway answers"
    assert headline(a=well, b=running(peer("a", in_clear=True))).endswith("with warnings")
    assert headline(a=well, b=running(peer("a", "down"))) == "Frames are not getting through"


def test_a_trend_has_the_greater_of_both_ends_and_a_hole_where_neither_answered():
    now = int(time.monotonic() // SAMPLE_SECONDS)
    samples = {
        ("a", "b"): [Sample(now - 9, 100, 0.001), Sample(now, 0, None)],
        ("b", "a"): [Sample(now - 9, 100, 0.004)],
    }
    (link,) = view.of(snapshot(PAIR.statuses, samples=samples)).links
    assert (link.gaps.peak, link.frames.now, link.frames.path.count("M")) == (0.004, 0, 2)


def large():
    names = [f"cell{number}" for number in range(1, 256)]
    states = {name: "down" if name.endswith("7") else "secured" for name in names}
    statuses = {"plc": running(*(peer(name, state) for name, state in states.items()))}
    for name, state in states.items():
        statuses[name] = {"error": "no answer"} if state == "down" else running(peer("plc"))
    return snapshot(statuses)


def test_256_gateways_are_all_drawn_and_their_trouble_comes_first():
    text = get(large()).text
    assert text.count("data-gateway=") == 256 and len(text) < 200_000
    assert "25 gateways do not answer: cell7, cell17" in text
    states = re.findall(r"</span> (down|protected)</td>", text)
    assert states == ["down"] * 25 + ["protected"] * 15
    assert re.findall(r"<tr><td>(\S+) ", get(large(), "/live?only=CELL254").text) == ["cell254"]
