"""stm32-metapac describes 1,500 chips in 250 MB. The tests read the registers of a few."""

import re
import shutil
from pathlib import Path

_FAMILIES = ("stm32h7", "stm32f103", "stm32f407")


def trim(crate: Path) -> None:
    chips = crate / "src/chips"
    kept = {chip.name for chip in chips.iterdir() if chip.name.startswith(_FAMILIES)}
    for chip in list(kept):
        kept.update(
            re.findall(r'include!\("\.\./(.*?)"', (chips / chip / "metadata.rs").read_text())
        )
    for entry in chips.iterdir():
        if entry.name in kept:
            continue
        if entry.is_dir():
            shutil.rmtree(entry)
        else:
            entry.unlink()
    shutil.rmtree(crate / "src/peripherals")
