"""How `ferrule status` shows one gateway, or a folder of them."""

from collections import Counter
from collections.abc import Mapping, Sequence

from ferrule import terminal
from ferrule.errors import Failure
from ferrule.manage.status import FORMAT, HARMLESS_DROPS, Status, is_protected, refused

_PEERS_MAX = 32  # beyond that, only peers in trouble get a line
_PROBLEMS_MAX = 8
_STATIONS_MAX = 8
_DROP_COLUMNS = 3
_REFUSALS_MAX = 8


def show_folder(statuses: Mapping[str, Status]) -> None:
    """A gateway that did not answer has only an "error"."""
    heads = ["gateway", "kind", "version", "ipv4", "running", "protected", "refused", "state"]
    terminal.table(heads, (_folder_row(name, status) for name, status in statuses.items()))
    notes = [(name, note) for name, status in statuses.items() for note in _notes(status)]
    if notes:
        terminal.say("")
    for name, note in notes:
        terminal.say(f"{name}: {note}", "red")
    _show_refusals(
        [(name, drop) for name, each in statuses.items() for drop in each.get("recent_drops", ())]
    )


def _folder_row(name: str, status: Status) -> list[str]:
    if "peers" not in status:
        return [name, *"------", "NO ANSWER" if "error" in status else "console only"]
    return [
        name,
        status.get("kind", "linux"),
        status.get("version", "-"),
        status.get("ipv4") or "-",
        span(status["uptime"]),
        f"{sum(map(is_protected, status['peers']))} of {len(status['peers'])}",
        f"{refused(status):,}",
        "see below" if _notes(status) else "ok",
    ]


def _notes(status: Status) -> list[str]:
    if "error" in status:
        return [status["error"]]
    problems = status.get("problems", [])
    notes = [*(f"WARNING: {warning}" for warning in status.get("warnings", []))]
    notes += problems[:_PROBLEMS_MAX]
    if len(problems) > _PROBLEMS_MAX:
        notes.append(f"and {len(problems) - _PROBLEMS_MAX} more problems; --json lists all")
    return notes + mismatch(status)


def mismatch(status: Status) -> list[str]:
    if status.get("matches_file") is False:
        return ["it runs another configuration than this file's; `ferrule apply` shows how"]
    return []


def show(status: Status) -> None:
    if status.get("format") != FORMAT:
        raise Failure("the gateway is of another version of Ferrule; restart it, or use --json")
    if "console" in status:  # an emulated board of `ferrule lab`
        for line in status["console"]:
            terminal.say(line)
        return
    ports = [
        " ".join(
            filter(
                None, (role, status[role]["interface"], "up" if status[role]["link"] else "DOWN")
            )
        )
        for role in ("plant", "network")
    ]
    addresses = filter(None, (status["address"], status.get("ipv4")))
    facts = [status["name"], *addresses, *ports, f"running {span(status['uptime'])}"]
    facts += [f"version {status['version']}"] if "version" in status else []
    terminal.say("  ".join(facts), "bold")
    for note in _notes(status):
        terminal.say(note, "bold red")
    if status["clear_sent"] or status["clear_received"]:
        terminal.say(
            f"In clear: {status['clear_sent']:,} sent, {status['clear_received']:,} received"
        )
    _show_peers(status["peers"])
    if status["rules"]:
        terminal.say("")
        terminal.table(["rule", "action", "hits"], map(_rule_row, status["rules"]))
    _show_refusals([("", drop) for drop in status.get("recent_drops", ())])
    _show_drops(status["drops"])
    counters = status.get("management", {}).items()
    if turned_away := [
        f"{k} {n:,}" for k, n in counters if n and k not in ("requests", "outdated")
    ]:
        terminal.say("")
        terminal.say("Management refused: " + ", ".join(turned_away))
    _show_stations(status["stations"])


def span(seconds: float) -> str:
    for unit, size in (("d", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * size:
            return f"{seconds // size:.0f} {unit}"
    return f"{seconds // 1:.0f} s"


def _show_peers(peers: Sequence[Status]) -> None:
    terminal.say("")
    if not peers:
        terminal.say("No peers.")
        return
    shown = peers
    if len(peers) > _PEERS_MAX:
        shown = [p for p in peers if p["state"] != "secured" or p["in_clear"] or p["last_error"]]
        shown = shown[:_PEERS_MAX]
    if shown:
        heads = ["peer", "state", "suite", "key age", "sent", "received", "worst gap", "last error"]
        terminal.table(heads, map(_peer_row, shown))
    if len(shown) < len(peers):
        secured = sum(peer["state"] == "secured" for peer in peers)
        terminal.say(f"{secured} of {len(peers)} peers are secured; --json lists all.")


def _peer_row(peer: Status) -> list[str]:
    return [
        peer["name"],
        peer["state"] + (", IN CLEAR" if peer["in_clear"] else ""),
        peer["suite"] or "-",
        "-" if peer["key_age"] is None else span(peer["key_age"]),
        f"{peer['sent']:,}",
        f"{peer['received']:,}",
        gap(peer.get("worst_gap")),
        peer["last_error"] or "-",
    ]


def gap(seconds: float | None) -> str:
    return "-" if seconds is None else f"{seconds * 1000:,.1f} ms"


def _sender(drop: Status) -> str:
    """Of an entry of `recent_drops`."""
    return f"{drop['source'] or 'many more'}{' (claimed)' * drop['claimed']}"


def _show_refusals(drops: Sequence[tuple[str, Status]]) -> None:
    """Each with its gateway's name, or without one if all are of the same gateway."""
    if not drops:
        return
    latest = sorted(drops, key=lambda pair: pair[1]["age"])
    shown = latest[:_REFUSALS_MAX] if drops[0][0] else latest
    heads = ["gateway", "reason", "service", "from", "to", "peer", "rule", "frames", "last"]
    rows = [
        [
            name,
            drop["reason"],
            drop["service"] or "-",
            _sender(drop),
            *(drop[key] or "-" for key in ("destination", "peer", "rule")),
            f"{drop['count']:,}",
            f"{span(drop['age'])} ago",
        ]
        for name, drop in shown
    ]
    start = 0 if drops[0][0] else 1
    terminal.say("")
    terminal.say("Recent refusals" + f", {len(shown)} of {len(drops)}" * (shown != latest), "bold")
    terminal.table(heads[start:], (row[start:] for row in rows))


def _rule_row(rule: Status) -> list[str]:
    state = "" if "open_for" not in rule else ", OPEN" if rule["open_for"] else ", closed"
    return [rule["name"], rule["action"] + state, f"{rule['hits']:,}"]


def _show_drops(drops: dict[str, int]) -> None:
    for title, harmless in ("Dropped", False), ("Dropped, but harmless", True):
        _show_counters(title, {k: n for k, n in drops.items() if (k in HARMLESS_DROPS) == harmless})


def _show_counters(title: str, drops: dict[str, int]) -> None:
    """Those that are not zero come first."""
    terminal.say("")
    terminal.say(f"{title}: {sum(drops.values()):,}", "bold")
    ranked = sorted(drops.items(), key=lambda item: -item[1])
    height = -(-len(ranked) // _DROP_COLUMNS) or 1
    columns = [_align(ranked[top : top + height]) for top in range(0, len(ranked), height)]
    for row in range(height):
        terminal.say("  " + "   ".join(column[row] for column in columns if row < len(column)))


def _align(counters: Sequence[tuple[str, int]]) -> list[str]:
    names = max(len(name) for name, _ in counters)
    numbers = max(len(f"{count:,}") for _, count in counters)
    return [f"{name:<{names}} {count:>{numbers},}" for name, count in counters]


def _show_stations(stations: Sequence[Status]) -> None:
    terminal.say("")
    terminal.say(f"Stations: {len(stations):,}", "bold")
    if len(stations) > _STATIONS_MAX:
        sides = Counter(map(_side, stations)).most_common(_STATIONS_MAX)
        counts = ", ".join(f"{count:,} {side}" for side, count in sides)
        terminal.say(f"  {counts}; --json lists all.")
        return
    for station in sorted(stations, key=lambda s: (s["peer"] or "", s["address"])):
        pinned = ", pinned" if station["pinned"] else ""
        terminal.say(f"  {station['address']}  {_side(station)}{pinned}")


def _side(station: Status) -> str:
    return f"behind {station['peer']}" if station["peer"] else "on the plant side"
