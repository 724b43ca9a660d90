"""What the host tools need to know about a firmware image."""

import io
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from elftools.common.exceptions import DWARFError, ELFError
from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection

from ferrule.board import dwarf
from ferrule.errors import BadInput, Failure


@dataclass(frozen=True)
class Section:
    name: str
    address: int
    size: int
    load_address: int | None  # where flash holds its bytes, if it does
    data: bytes


@dataclass(frozen=True)
class Symbol:
    name: str
    address: int  # without a function's Thumb bit
    size: int
    is_function: bool
    is_variable: bool


class Firmware:
    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self._elf = ELFFile(io.BytesIO(path.read_bytes()))
            self.sections = _sections(self._elf)
            self.symbols = _symbols(self._elf)
            self.entry: int = self._elf["e_entry"]
        except (OSError, ELFError) as error:
            raise Failure(f"{path}: cannot read the firmware ({error}); run `make`") from None

    @cached_property
    def code(self) -> bytes:
        """What flash holds, in one piece, since a word with its ECC can be programmed only once."""
        pieces = sorted((s.load_address, s.data) for s in self.sections if s.load_address)
        contents = b""
        for address, data in pieces:
            contents = contents.ljust(address - pieces[0][0], b"\0") + data
        return contents

    def symbol(self, name: str) -> Symbol:
        for symbol in self.symbols:
            if symbol.name == name:
                return symbol
        raise Failure(f"{self.path}: no symbol {name}, so not Ferrule's firmware; run `make`")

    def constant(self, name: str) -> dwarf.Constant:
        address = self.symbol(name).address
        try:
            described = dwarf.type_of_variable(self._elf.get_dwarf_info(), name)
        except (DWARFError, ELFError):
            described = None
        if described is None:
            raise Failure(f"{self.path}: its debugging information is stripped or bad; run `make`")
        return dwarf.Constant(described, address, self._read)

    @cached_property
    def suite_rows(self) -> dict[str, dwarf.Constant]:
        """The C table frl_suites[], by name."""
        rows = self.constant("frl_suites").elements(self.symbol("frl_suites").size)
        return {row["name"].text(): row for row in rows}

    def suites(self) -> list[str]:
        return list(self.suite_rows)

    def has(self, suites: Iterable[str]) -> bool:
        return set(suites) <= set(self.suites())

    def require_suites(self, wanted: Iterable[str]) -> None:
        built = self.suites()
        missing = sorted(set(wanted) - set(built))
        if missing:
            raise BadInput(
                f"the firmware was built without {', '.join(missing)}; "
                f'run make firmware SUITES="{" ".join(built + missing)}"'
            )

    def _read(self, address: int, size: int) -> bytes:
        for section in self.sections:
            if 0 <= (start := address - section.address) < len(section.data):
                return section.data[start : start + size]
        raise Failure(f"{self.path}: nothing is stored at {address:#x}; run `make`")


def _sections(elf: ELFFile) -> list[Section]:
    """The sections that take up memory on the board."""
    segments = list(elf.iter_segments("PT_LOAD"))
    sections = []
    for section in elf.iter_sections():
        if not section["sh_flags"] & SH_FLAGS.SHF_ALLOC or not section["sh_size"]:
            continue
        load_address, data = None, b""
        for segment in segments:
            if section["sh_type"] != "SHT_NOBITS" and segment.section_in_segment(section):
                load_address = segment["p_paddr"] + section["sh_offset"] - segment["p_offset"]
                data = section.data()
        sections.append(
            Section(section.name, section["sh_addr"], section["sh_size"], load_address, data)
        )
    return sections


def _symbols(elf: ELFFile) -> list[Symbol]:
    return [
        Symbol(
            symbol.name,
            symbol["st_value"] & ~1 if kind == "STT_FUNC" else symbol["st_value"],
            symbol["st_size"],
            is_function=kind == "STT_FUNC",
            is_variable=kind == "STT_OBJECT",
        )
        for section in elf.iter_sections()
        if isinstance(section, SymbolTableSection)
        for symbol in section.iter_symbols()
        if (kind := symbol["st_info"]["type"]) not in ("STT_FILE", "STT_SECTION")
    ]
