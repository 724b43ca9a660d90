"""A replay through a site, from start to end."""

import contextlib
import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ferrule import terminal
from ferrule.board.capacity import Capacity
from ferrule.board.kinds import Board
from ferrule.config.model import Gateway
from ferrule.config.rules import Class
from ferrule.errors import BadInput
from ferrule.replay import outputs, run
from ferrule.replay.site import report as reports
from ferrule.replay.site import routes as routing
from ferrule.replay.site.play import Player
from ferrule.report.folder import prepare
from ferrule.site import inventory_file, stand_ins
from ferrule.testbed import Side, changed
from ferrule.testbed.boards import Boards
from ferrule.wire import capture

if TYPE_CHECKING:
    from ferrule.testbed.daemons import Daemons

_PATIENT_MS = 60_000  # this program is the switch, and stops while it asks for a status


def replay(
    source: Path, site: Path, target_name: str | None, board_name: str | None, folder: Path
) -> bool:
    """Whether the site carries every flow that is meant for its stations."""
    target, board = run.target_of(target_name, board_name)
    gateways = stand_ins.read(site)
    configs = {name: gateway.config for name, gateway in gateways.items()}
    listed = inventory_file.read(site)
    behind = {address: d.gateway for d in listed if d.gateway for address in d.addresses}
    pinned = stand_ins.pinned_stations(gateways)
    # The inventory places only what no peer could pin, since the pins may have changed since.
    behind = {a: g for a, g in behind.items() if g in configs and not configs[g].peers} | pinned
    for name in sorted(set(behind.values()) - configs.keys()):
        raise BadInput(f"{site}: the peer {name} has no file here, so its end cannot be run")
    if not behind:
        raise BadInput(
            f"{site} pins no station, so nothing says which gateway each is behind; "
            "`ferrule learn` and `ferrule pin` write the pins"
        )
    frames = capture.read(source, run.FRAMES_MAX, run.BYTES_MAX)
    packets, warnings = run.crossing(frames)
    warnings = frames.warnings() + warnings + run.unsupported(packet.data for packet in packets)
    warnings += [
        f"no station is pinned to {name}, so its stations count as having no gateway"
        for name in sorted(configs.keys() - behind.values())
    ]
    outsiders = {address for each in listed if not each.gateway for address in each.addresses}
    routes = routing.find(packets, configs, behind, outsiders)
    if not routes.to_try and not routes.unlinked:
        raise BadInput(f"{source}: none of its frames would cross a gateway of {site}")
    talkers = (flow.source for flow in routes.not_judged if flow.service.classes is Class.CYCLIC)
    if unknown := set(talkers) - behind.keys() - outsiders:
        warnings.append(
            f"{len(unknown)} stations that the site does not know have cyclic IO among themselves; "
            "`ferrule learn` on the site lists them"
        )

    with contextlib.ExitStack() as undo:
        prepare(folder, outputs.NAMES, undo, source)
        terminal.warn(warnings)
        converted = {name: _converted(gateway) for name, gateway in gateways.items()}
        with (
            terminal.progress(len(routes.to_try), "flows") as progress,
            _rig(converted, board) as rig,
        ):
            progress("Starting the gateways", 0)
            rig.open()
            player = Player(rig, converted, routes)
            player.run(progress)
        undo.pop_all()
    names = _text(site), _text(source.name), frames.sha256
    report = reports.summarise(names, target, board, routes, player.outcomes, warnings)
    labels = inventory_file.labels((d.name, [a.hex(":") for a in d.addresses]) for d in listed)
    reports.write(folder, report, labels, routes, player.outcomes)
    reports.show(report, labels, folder / outputs.HTML)
    return report.passed


def _text(path: Path | str) -> str:
    return os.fsencode(path).decode(errors="replace")


def _converted(gateway: Gateway) -> Gateway:
    """Out of monitor mode, and without the settings that need a real network."""
    return changed(
        gateway,
        peers=tuple(replace(peer, monitor=False) for peer in gateway.config.peers),
        monitor=False,
        max_delay_ms=_PATIENT_MS,
        ring=False,
        follow_link=False,
        follow_peer=False,
        vlan=None,
        ipv4=None,
        router=None,
        dhcp=False,
        syslog=None,
        ntp=None,
        snmp_community=None,
    )


def _rig(gateways: Mapping[str, Gateway], board: Board | None) -> "Boards | Daemons":
    if not board:
        from ferrule.testbed.daemons import Daemons  # pyroute2 is slow to load

        return Daemons(Side)
    suites = dict.fromkeys(suite for each in gateways.values() for suite in each.config.suites)
    rig = Boards(Side, list(suites), board)
    capacity = Capacity(rig.firmware.path)
    for name, gateway in gateways.items():
        if why := capacity.shortfall(gateway.config):
            raise BadInput(f"{name} is for Linux only, since {why}; use --target linux")
    return rig
