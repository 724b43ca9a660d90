"""Where the drawing puts each gateway and link.

The gateway with the most links is on top, and the others hang from it in rows. Links between those
are arcs, of which a large mesh shows only the ones in trouble.
"""

from collections import Counter
from dataclasses import dataclass

from ferrule.dashboard.view import Gateway, Link, State, View

WIDTH = 1040

_MARGIN = 16
_ROOMY_MAX = 25  # gateways; more get small boxes, without their stations
_ARCS_MAX = 28
_STATION_LINES = 3


@dataclass(frozen=True)
class Box:
    gateway: Gateway
    x: float
    y: float
    width: float
    height: float
    lines: list[str]  # below its name

    @property
    def centre(self) -> float:
        return self.x + self.width / 2

    @property
    def label(self) -> str:
        name, room = self.gateway.name, int(self.width / (9 if self.lines else 6.5)) - 2
        return name if len(name) <= room else f"{name[: room // 2 - 1]}\u2026{name[-(room // 2) :]}"


@dataclass(frozen=True)
class Line:
    link: Link
    path: str
    x: float  # of its sign
    y: float


@dataclass(frozen=True)
class Drawing:
    height: float
    trunk: str
    boxes: list[Box]
    lines: list[Line]


def of(view: View) -> Drawing:
    counts = Counter(end for link in view.links for end in link.ends)
    root = max(view.gateways, key=lambda gateway: counts[gateway.name])
    others = sorted((each for each in view.gateways if each is not root), key=_by_number)
    roomy = len(view.gateways) <= _ROOMY_MAX
    columns, drop = (5, 52) if roomy else (12, 26)
    cell = (WIDTH - 2 * _MARGIN) / columns
    height = max(_height(_lines(each)) for each in view.gateways) if roomy else 24

    top = Box(root, WIDTH / 2 - 95, 2, 190, _height(_lines(root)), _lines(root))
    boxes = {root.name: top}
    first = top.y + top.height + 20
    trunk = [f"M{top.centre} {first - 20}V{first}"] if others else []
    for row, start in enumerate(range(0, len(others), columns)):
        members, y = others[start : start + columns], first + row * (drop + height + 14)
        left = _MARGIN + (0 if row else cell * (columns - len(members)) / 2)
        for column, each in enumerate(members):
            lines = _lines(each) if roomy else []
            boxes[each.name] = Box(
                each, left + column * cell + 4, y + drop, cell - 8, height, lines
            )
        centres = [boxes[each.name].centre for each in members]
        begin = f"M4 {first}V{y}" if len(others) > columns else f"M{centres[0]} {y}"
        trunk.append(f"{begin}H{centres[-1]}")

    drawn = [link for link in view.links if all(end in boxes for end in link.ends)]
    arcs = [link for link in drawn if root.name not in link.ends]
    if len(arcs) > _ARCS_MAX:
        arcs = [link for link in arcs if link.state is State.PROBLEM][:_ARCS_MAX]
    return Drawing(
        max(box.y + box.height for box in boxes.values()) + (44 if arcs else 4),
        "".join(trunk),
        list(boxes.values()),
        [_arc(link, *(boxes[end] for end in link.ends)) for link in arcs]
        + [
            _drop(link, boxes[link.ends[link.ends[0] == root.name]], drop)
            for link in drawn
            if root.name in link.ends
        ],
    )


def _by_number(gateway: Gateway) -> tuple[str, int, str]:
    """So that cell9 comes before cell10."""
    return gateway.name.rstrip("0123456789"), len(gateway.name), gateway.name


def _lines(gateway: Gateway) -> list[str]:
    stations = [name if len(name) <= 24 else f"{name[:23]}\u2026" for name in gateway.stations]
    if len(stations) > _STATION_LINES:
        stations[_STATION_LINES - 1 :] = [f"and {len(stations) - _STATION_LINES + 1} more stations"]
    return [" \N{MIDDLE DOT} ".join(filter(None, (gateway.word, gateway.facts))), *stations]


def _height(lines: list[str]) -> float:
    return 32 + 16 * len(lines)


def _drop(link: Link, box: Box, length: float) -> Line:
    return Line(link, f"M{box.centre} {box.y - length}V{box.y}", box.centre, box.y - length / 2)


def _arc(link: Link, one: Box, other: Box) -> Line:
    x, ends = (one.centre + other.centre) / 2, [box.y + box.height for box in (one, other)]
    sag = max(ends) + min(24 + abs(one.centre - other.centre) / 12, 64)
    path = f"M{one.centre} {ends[0]}Q{x} {sag} {other.centre} {ends[1]}"
    return Line(link, path, x, (sum(ends) + 2 * sag) / 4)
