"""The inventory's files."""

import json
from collections import defaultdict
from typing import Any

from ferrule import spreadsheet
from ferrule.learn import document as documents
from ferrule.learn import drawing
from ferrule.learn.document import Document
from ferrule.report import templates
from ferrule.site import inventory_file

HTML = "inventory.html"
UNKNOWN = "unknown"
HARDWARE = {
    "spi": "either board",
    "parallel": "the parallel board",
    "linux": "Linux",
    "none": "nothing, with IRT",
    None: UNKNOWN,
}

_DEVICE_COLUMNS = (
    "name",
    "role",
    "gateway",
    "address",
    "ports",
    "ip",
    "vendor_id",
    "device_id",
    "type",
    "identification",
    "neighbours",
)
_CONNECTION_COLUMNS = ("controller", "cycle_us", "input_bytes", "output_bytes", "watchdog_us")
_ROWS_MAX = 200


def render(document: Document) -> dict[str, bytes]:
    page = templates.environment("ferrule.learn").get_template("inventory.html.j2")
    html = page.render(
        document,
        labels=documents.labels(document),
        drawing=drawing.lay_out(document),
        hardware=HARDWARE,
        rows_max=_ROWS_MAX,
    )
    return {
        inventory_file.NAME: (json.dumps(document, indent=2) + "\n").encode(),
        "inventory.csv": _csv(document).encode(),
        HTML: html.encode(),
    }


def _csv(document: Document) -> str:
    """A row for each device, or for each of its connections."""
    connections = defaultdict(list)
    for connection in document["connections"]:
        connections[connection["device"]].append(connection)
    rows = [[*_DEVICE_COLUMNS, *_CONNECTION_COLUMNS]]
    for device in document["devices"]:
        address, *ports = device["addresses"]
        entry = device | {"address": address, "ports": ports}
        for connection in connections[address] or [{"unknown": []}]:
            cells = [_cell(entry, key) for key in _DEVICE_COLUMNS]
            rows.append(cells + [_cell(connection, key) for key in _CONNECTION_COLUMNS])
    return spreadsheet.MARK + spreadsheet.text(rows)


def _cell(entry: Document, key: str) -> str:
    value: Any = entry.get(key)
    if isinstance(value, dict):
        value = [f"{name}: {text}" for name, text in value.items()]
    if isinstance(value, list):
        value = " | ".join(value)
    elif isinstance(value, float):
        value = f"{value:.10g}"
    if value in (None, ""):
        return UNKNOWN if key in entry["unknown"] else ""
    return str(value)
