"""What `ferrule learn` prints about a new site."""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from ferrule import terminal
from ferrule.learn import document as documents
from ferrule.learn.document import Document
from ferrule.learn.outputs import HARDWARE, HTML, UNKNOWN
from ferrule.site import creation

_FLOWS_MAX = 12
_PEERS_MAX = 4
_NAME_MAX = 40


def learned(document: Document, folder: Path, capture: Path) -> None:
    labels = documents.labels(document)

    def label(address: str) -> str:
        return labels.get(address, address)[:_NAME_MAX]

    heads = ["name", "role", "addresses", "ip", "vendor/device", "gateway"]
    _table(heads, map(_device_row, document["devices"]))
    _table(
        ["controller", "device", "cycle ms", "in B", "out B", "watchdog ms"],
        (
            [label(c["controller"]), label(c["device"]), *_figures(c)]
            for c in document["connections"]
        ),
    )
    _table(["gateway", "runs on (estimated)", "peers"], map(_gateway_row, document["gateways"]))
    counts: Counter[tuple[str, ...]] = Counter()
    for flow in document["left_out"]:
        ends = label(flow["source"]), label(flow["destination"])
        counts[*ends, flow["service"], flow["reason"]] += flow["frames"]
    flows = [[*words, f"{frames:,}"] for words, frames in counts.most_common()]
    _table(["left out: from", "to", "what", "why", "frames"], flows[:_FLOWS_MAX])
    if more := len(flows[_FLOWS_MAX:]):
        terminal.say(f"and {more:,} more, which the inventory lists")
        terminal.say("")
    _how_to_capture(document["how_to_capture"])
    for decision in document["decisions"]:
        terminal.say(f"Decide: {decision}", "yellow")
    site, source = map(terminal.quoted, (folder, capture))
    count = len(document["gateways"])
    terminal.say(f"Wrote {count} gateway{'s' * (count > 1)} to {folder}, and {folder / HTML}.")
    terminal.say(
        f"Move {folder / creation.RECOVERY}.key to a safe place, and keep all keys secret."
    )
    where = "" if sys.platform == "linux" else ", on Linux"
    terminal.say(f"Next{where}: ferrule replay {source} --site {site}")


def _table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    if listed := list(rows):
        terminal.table(heads, listed)
        terminal.say("")


def _device_row(device: Document) -> list[str]:
    def known(key: str, text: str | None) -> str:
        return text or (UNKNOWN if key in device["unknown"] else "-")

    return [
        known("name", device["name"])[:_NAME_MAX],
        device["role"] + "?" * ("role" in device["unknown"]),
        " ".join(device["addresses"]),
        known("ip", device["ip"]),
        known("vendor_id", device["vendor_id"] and f"{device['vendor_id']}/{device['device_id']}"),
        device["gateway"] or ("IN CLEAR" if device["bypassed"] else "none"),
    ]


def _figures(connection: Document) -> list[str]:
    units = {"cycle_us": 1000, "input_bytes": 1, "output_bytes": 1, "watchdog_us": 1000}
    return [
        UNKNOWN if connection[key] is None else f"{connection[key] / unit:g}"
        for key, unit in units.items()
    ]


def _gateway_row(gateway: Document) -> list[str]:
    peers = gateway["peers"]
    listed = ", ".join(peers) if len(peers) <= _PEERS_MAX else f"{len(peers)} gateways"
    return [gateway["name"], HARDWARE[gateway["needs"]], listed or "-"]


def _how_to_capture(advice: dict[str, str]) -> None:
    keys = defaultdict(list)
    for key, text in advice.items():
        keys[text].append(key)
    for text, some in keys.items():
        terminal.say(f"Unknown for some: {', '.join(some)}. While you capture, {text}.")
    if keys:
        terminal.say("")
