"""A gateway's status: reading it, and saying in words what is amiss."""

import json
import math
from collections.abc import Collection
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from ferrule import terminal
from ferrule.manage.channel import Channel, Request

FORMAT = 1
FIRST_RELEASE = "0.1.0"

Status = dict[str, Any]

# A test holds these to protocol/drop.c. A gateway of the first release does not say.
HARMLESS_DROPS = frozenset(
    {"not_for_us", "no_neighbour", "handshake_unexpected", "local", "link_local", "background"}
)
_INTRUDER_SECONDS = 60

# By the key that raises each. A test holds them to the words of gateway/manage/monitor/warnings.c.
ENGINE_WARNINGS = {
    "monitor": "MONITOR MODE is on for the gateway: frames pass IN CLEAR{would_drop}",
    "peer_monitor": "MONITOR MODE is on for some peers' stations: frames pass IN CLEAR{would_drop}",
    "bypass": "BYPASS is on: frames pass IN CLEAR if they match {rules}",
    "irt_frames": "IRT frames seen{tally}: a gateway stores and forwards, so it cannot keep IRT's "
    "schedule; use RT for the devices behind it",
    "mrp_frames": "MRP frames seen{tally}: a pair that stands in the ring needs ring = true at "
    "both ends, or else it can cause a loop",
    "stations_refused": "the table of stations was too full to learn from {count:,} frames",
}

# By the key that raises each when it is false.
HOST_WARNINGS = {
    "real_time": "forwarding has no real-time class, so other programs can delay frames: run it as "
    "root, or with `ulimit -r 40`",
    "memory_locked": "the forwarder's memory is not locked, so paging can delay frames: run it as "
    "root, or with `ulimit -l 131072`",
}


def read(channel: Channel) -> Status:
    """What the engine knows. The gateway sends it as many small objects."""
    status: Status = {key: [] for key in ("peers", "rules", "stations", "recent_drops", "findings")}
    try:
        for line in channel.read_all(Request.STATUS).decode(errors="replace").split("\n")[:-1]:
            for key, value in json.loads(line).items():
                if isinstance(value, list):
                    status.setdefault(key, []).extend(value)
                elif isinstance(value, dict):
                    status.setdefault(key, {}).update(value)
                else:
                    status[key] = value
        status["rekeying"] = [peer["name"] for peer in status["peers"] if peer.pop("rekeying")]
        _date(status["recent_drops"])
    except (ValueError, AttributeError, KeyError, TypeError, OverflowError):
        raise channel.garbled() from None
    return status


def _date(drops: list[Status]) -> None:
    """By our clock, and with the latest first."""
    now = datetime.now().astimezone()
    drops.sort(key=lambda drop: drop["age"])
    for drop in drops:
        for key, age in ("first", drop.pop("first_age")), ("last", drop["age"]):
            drop[key] = (now - timedelta(seconds=age)).isoformat(" ", "seconds")


def is_protected(peer: Status) -> bool:
    return peer["state"] == "secured" and not peer["in_clear"]


def refused(status: Status) -> int:
    """Frames that were dropped, the harmless ones apart."""
    return sum(count for name, count in status["drops"].items() if name not in HARMLESS_DROPS)


def without_new_keys(status: Status, names: Collection[str]) -> list[Status]:
    """Those of these peers that are down, or still on keys from before a change."""
    waiting = (
        p for p in status["peers"] if p["name"] in status["rekeying"] or p["state"] != "secured"
    )
    return [peer for peer in waiting if peer["name"] in names]


def complete(engine: Status, folder: Path = Path("DIR"), **local: Any) -> Status:
    """With what only `ferrule run` knows, which is null over the network, and with sentences. The
    commands in those are for the site in `folder`."""
    # The defaults are for what the first release does not report.
    status: Status = {"format": FORMAT, "ring": False, "plant_held": None}
    status |= {"version": FIRST_RELEASE, "clock": None}
    status |= dict.fromkeys(HOST_WARNINGS) | engine
    status |= dict.fromkeys(("pid", "key_log", "reloads", "reload_error", "state_file")) | local
    for role in ("plant", "network"):
        status[role] = {"interface": local.get(role), **engine[role]}
    usual = {"duplex_assumed": False, "slow_bus": False}
    status["links"] = {role: usual | link for role, link in engine["links"].items()}
    status["peers"] = [{"worst_gap": None, "recent_gap": None} | peer for peer in engine["peers"]]
    status["protected"] = sum(map(is_protected, status["peers"]))
    status["refused"] = refused(status)
    return status | {"warnings": warnings(status), "problems": problems(status, folder)}


def problems(status: Status, folder: Path = Path("DIR")) -> list[str]:
    """Why frames are not getting through. What names a cause comes first."""
    site = f" {terminal.quoted(folder)} "
    found: list[str] = []
    effects: list[str] = []
    for finding in status["findings"]:
        is_effect = finding["event"] == "STREAM_LOST"
        (effects if is_effect else found).append(finding["text"].replace(" DIR ", site, 1))
    for role in ("plant", "network"):
        if role == "plant" and status["plant_held"]:
            found.append(f"the plant link is held down: {status['plant_held']}")
        elif not status[role]["link"]:
            found.append(f"the {role} link is down: check the cable, and the port at its other end")
        elif status["links"][role]["half_duplex"]:
            found.append(
                f"the {role} link is half duplex, so frames collide: set the port at its other end "
                "to auto-negotiation"
            )
    for peer in status["peers"]:
        if peer["state"] != "secured":
            reason = peer["last_error"] or "no answer yet"
            if not status["network"]["link"]:
                reason = "our network link is down"
            found.append(f"{peer['name']} is down: {reason}")
        elif peer["last_error"]:
            found.append(f"{peer['name']} runs on its old keys: {peer['last_error']}")
    errors = [peer["last_error"] or "" for peer in status["peers"]]
    in_clear = [drop for drop in _intrusions(status) if drop["source"]]
    if in_clear and errors and all(error.startswith("no answer") for error in errors):
        found.append(
            f"{in_clear[0]['source']} sends in clear at the network port: if that is this "
            "gateway's own equipment, the plant and network cables are swapped"
        )
    return found + effects


def _intrusions(status: Status) -> list[Status]:
    """What has lately come in clear, and is PROFINET or was meant for our equipment."""
    ours = {station["address"] for station in status["stations"] if not station["peer"]}
    return [
        drop
        for drop in status["recent_drops"]
        if drop["claimed"]
        and drop["reason"] in ("unprotected", "policy")
        and drop["age"] < _INTRUDER_SECONDS
        and (drop["service"] not in (None, "arp", "lldp") or drop["destination"] in ours)
    ]


def key_log_warning(path: str) -> str:
    return f"KEY LOG is on: whoever can read {path} can read and forge this gateway's traffic"


def reload_warning(error: str) -> str:
    return f"the reload failed, so the old configuration runs on: {error}"


def warnings(status: Status) -> list[str]:
    notes = _engine_warnings(status, "monitor" if status["monitor"] else "peer_monitor", "bypass")
    if in_clear := [peer for peer in status["peers"] if peer["in_clear"]]:
        notes.append(
            f"{status['protected']} of {len(status['peers'])} links are protected; in clear: "
            + _some([peer["name"] for peer in in_clear])
        )
    if senders := [drop["source"] or "many others" for drop in _intrusions(status)]:
        of_peers = {station["address"] for station in status["stations"] if station["peer"]}
        cause = "an intruder, or equipment without a gateway"
        if of_peers.issuperset(senders):
            cause += ", unless its link has just left monitor mode"
        notes.append(f"frames in clear are being refused from {_some(senders)} (claimed): {cause}")
    notes += [
        f"the rule {rule['name']} is OPEN for another {math.ceil(rule['open_for'] / 60)} min"
        for rule in status["rules"]
        if rule.get("open_for")
    ]
    if status["key_log"]:
        notes.append(key_log_warning(status["key_log"]))
    if status["reload_error"]:
        notes.append(reload_warning(status["reload_error"]))
    if status["trial"] is not None:
        notes.append(f"a change is on trial, and rolls back in {status['trial']:.0f} s")
    if status.get("firmware_on_trial"):
        notes.append(
            "new firmware is on trial, and is reverted unless `ferrule update` confirms it"
        )
    if status["barred"]:
        notes.append(
            "a change was rolled back, but the keys that it removed stay removed; "
            "`ferrule apply` settles it"
        )
    for role, link in status["links"].items():
        if link["duplex_assumed"]:
            notes.append(
                f"the other end of the {role} link does not negotiate: make sure that it is set to "
                "full duplex"
            )
        if link["slow_bus"]:
            notes.append(
                f"the {role} port's bus failed at full speed, so it carries half the load or less: "
                "shorten its wires, and reset the board"
            )
    notes += [text for key, text in HOST_WARNINGS.items() if status[key] is False]
    mrp = [] if status["ring"] else ["mrp_frames"]
    return notes + _engine_warnings(status, "irt_frames", *mrp, "stations_refused")


def _some(names: list[str], most: int = 4) -> str:
    distinct = list(dict.fromkeys(names))
    return ", ".join(distinct[:most]) + f" and {len(distinct) - most} more" * (len(distinct) > most)


def _engine_warnings(status: Status, *keys: str) -> list[str]:
    would = "; it would have dropped {unprotected:,} as unprotected and {policy:,} by policy"
    details = {
        "would_drop": would.format(**status["would_drop"]),
        "rules": ", ".join(rule["name"] for rule in status["rules"] if rule["action"] == "bypass"),
    }
    return [
        ENGINE_WARNINGS[key].format(count=status[key], tally=f" ({status[key]:,})", **details)
        for key in keys
        if status[key]
    ]
