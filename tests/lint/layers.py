"""Holds the C sources and the tests to their layers. import-linter does it for the package."""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

FILES_MAX = 25

# Each part, and what it may include besides itself. The longest name that fits a path counts.
INTERFACE = ("protocol/", "gateway/config/", "gateway/")
MANAGED = (*INTERFACE, "gateway/manage/", "gateway/ip/")
BOARD = (*INTERFACE, "gateway/manage/", "firmware/chip/", "firmware/drivers/", "firmware/boards/")
PARTS = {
    "protocol/": (),
    "gateway/config/": ("protocol/",),
    "gateway/": INTERFACE,
    "gateway/engine/": INTERFACE,
    "gateway/manage/": INTERFACE,
    "gateway/ip/": MANAGED,
    "gateway/linux/": MANAGED,
    "firmware/config/": ("firmware/chip/",),
    "firmware/chip/": ("protocol/",),
    "firmware/drivers/": (*INTERFACE, "gateway/manage/", "firmware/chip/"),
    "firmware/boards/": BOARD,
    "firmware/app/": (*MANAGED, *BOARD),
    "firmware/loader/": BOARD,
    "firmware/bench/": BOARD,
}


def part_of(path: str) -> str:
    if path.startswith("tests/"):
        return "tests/"
    return max((part for part in PARTS if path.startswith(part)), key=len, default="")


def against_layers(path: str, text: str) -> Iterator[str]:
    part = part_of(path)
    if not part:
        yield f"{path}: is in no part; add its folder to PARTS"
        return
    for included in re.findall(
        r'^#include "((?:protocol|gateway|firmware|tests|\.\.)/.*)"', text, re.M
    ):
        if part_of(included) not in (part, *PARTS.get(part, PARTS)):
            yield f"{path}: {part} may not include {included}"


def across_tests(path: str, text: str) -> Iterator[str]:
    for folder in re.findall(
        r'^\s*(?:from|import|#include) "?tests(?:[./]| import )(\w+)', text, re.M
    ):
        if folder not in ("support", path.split("/")[1]):
            yield f"{path}: uses tests/{folder}; move what they share to tests/support"


def findings(top: Path) -> Iterator[str]:
    sizes: Counter[str] = Counter()
    for folder in ("protocol", "gateway", "firmware", "tests"):
        for file in sorted((top / folder).rglob("*")):
            path = file.relative_to(top).as_posix()
            if file.suffix in (".c", ".h"):
                sizes[path.rpartition("/")[0]] += 1
                yield from against_layers(path, file.read_text())
            if folder == "tests" and file.suffix in (".c", ".h", ".py"):
                yield from across_tests(path, file.read_text())
    yield from (
        f"{each}: has over {FILES_MAX} C files" for each, n in sizes.items() if n > FILES_MAX
    )


if __name__ == "__main__":
    sys.exit("\n".join(findings(Path())) or None)
