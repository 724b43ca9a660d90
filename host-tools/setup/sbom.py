"""`python -m setup.sbom FILE` lists what the built programs contain, and writes it as CycloneDX.

What is linked is read from the programs, so a library that nobody has listed here is an error.
"""

import json
import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from importlib import metadata
from pathlib import Path
from typing import Any

from elftools.elf.elffile import ELFFile
from packaging.requirements import Requirement

from ferrule import paths, terminal
from ferrule.errors import Failure


@dataclass(frozen=True, order=True)
class Component:
    name: str
    version: str
    licence: str


@dataclass(frozen=True)
class _Library:
    name: str
    licence: str
    version: Callable[[], str]

    def component(self) -> Component:
        return Component(self.name, self.version(), self.licence)


def _stated(dependency: str, file: str, pattern: str) -> str:
    """Debian's revision if there is one, since it names the patches. Otherwise the source's own."""
    folder = paths.dependency(dependency)
    if (changelog := folder / "debian/changelog").exists():
        return changelog.read_text().split()[1].strip("()")
    if not (parts := re.findall(pattern, (folder / file).read_text())):
        raise Failure(f"{folder / file} does not state its version")
    return ".".join(parts)


def _source(name: str, licence: str, dependency: str, file: str, pattern: str) -> _Library:
    return _Library(name, licence, partial(_stated, dependency, file, pattern))


def _output(*command: str, given: str = "") -> str:
    return subprocess.run(command, input=given, capture_output=True, text=True, check=True).stdout


def _newlib_version() -> str:
    source = "#include <newlib.h>\n_NEWLIB_VERSION"
    return _output("arm-none-eabi-gcc", "-E", "-P", "-", given=source).split()[-1].strip('"')


_SOURCES = {
    "freertos": ("FreeRTOS kernel", "MIT", "include/task.h", r'VERSION_NUMBER +"V(.+)"'),
    "lwip": (
        "lwIP",
        "BSD-3-Clause",
        "src/include/lwip/init.h",
        r"define LWIP_VERSION_(?:MAJOR|MINOR|REVISION) +(\d+)",
    ),
    "libtomcrypt": (
        "LibTomCrypt",
        "LicenseRef-Public-Domain OR WTFPL",
        "src/headers/tomcrypt.h",
        r'define SCRYPT +"(.+)"',
    ),
    "libtommath": ("LibTomMath", "Unlicense", "makefile_include.mk", r"\nVERSION=(\S+)"),
    "cmsis": (
        "CMSIS Core",
        "Apache-2.0",
        "CMSIS/Core/Include/cmsis_version.h",
        r"VERSION_(?:MAIN|SUB) +\( *(\d+)U",
    ),
}
_LIBRARIES = {key: _source(*row[:2], key, *row[2:]) for key, row in _SOURCES.items()}
_TOOLCHAIN = {
    "newlib": _Library("newlib", "LicenseRef-Newlib", _newlib_version),
    "libgcc": _Library(
        "libgcc",
        "GPL-3.0-or-later WITH GCC-exception-3.1",
        lambda: _output("arm-none-eabi-gcc", "-dumpversion").strip(),
    ),
}
_SHARED = {
    "libc.so.6": _Library(
        "glibc (the system's, shared)",
        "LGPL-2.1-or-later",
        lambda: _output("getconf", "GNU_LIBC_VERSION").split()[-1],
    ),
    "libcrypto.so.3": _Library("OpenSSL (the system's, if any)", "Apache-2.0", lambda: "3.x"),
}
_OURS = ("protocol", "gateway", "firmware", "build")


def _linked_files(elf: Any) -> set[str]:
    """The sources of the code that is left after the linker has discarded what nothing calls."""
    dwarf = elf.get_dwarf_info()
    units = {entry.info_offset for entry in dwarf.get_aranges().entries if entry.begin_addr > 1}
    return {
        dwarf.get_CU_at(unit).get_top_DIE().attributes["DW_AT_name"].value.decode()
        for unit in units
    }


def library_of(file: str) -> _Library | None:
    """None for Ferrule's own code."""
    path = paths.root() / file
    for key, library in _LIBRARIES.items():
        if path.is_relative_to(paths.dependency(key)):
            return library
    if any(path.is_relative_to(paths.root() / folder) for folder in _OURS):
        return None
    for key, library in _TOOLCHAIN.items():
        if key in path.parts:
            return library
    raise Failure(f"{file} is linked, but {Path(__file__).name} does not know its library")


def _linked_into(program: Path) -> set[Component]:
    with program.open("rb") as stream:
        elf: Any = ELFFile(stream)
        libraries = {library for library in map(library_of, _linked_files(elf)) if library}
    # By name, which finds those that it opens at run time too.
    for name in map(bytes.decode, re.findall(rb"lib\w+\.so\.\d+", program.read_bytes())):
        if name not in _SHARED:
            raise Failure(f"{program} loads {name}, whose licence is not listed")
        libraries.add(_SHARED[name])
    return {library.component() for library in libraries}


def _python_packages(name: str) -> Iterator[Component]:
    for requirement in map(Requirement, metadata.requires(name) or []):
        if not requirement.marker or requirement.marker.evaluate({"extra": ""}):
            about = metadata.metadata(requirement.name)
            yield Component(about["Name"], about["Version"], _python_licence(about))
            yield from _python_packages(requirement.name)


def _python_licence(about: Any) -> str:
    """Older packages have a classifier, or the whole text, where newer ones have an expression."""
    classifiers = [c for c in about.get_all("Classifier", []) if c.startswith("License ::")]
    stated = " or ".join(classifier.rpartition(" :: ")[2] for classifier in classifiers)
    text = about.get("License-Expression") or stated or about.get("License") or "not stated"
    return str(text).splitlines()[0]


def inventory() -> dict[str, set[Component]]:
    firmware = _linked_into(paths.firmware_image()) | _linked_into(paths.catalogue_image())
    return {
        "firmware": firmware | {_LIBRARIES["cmsis"].component()},  # which is only headers
        "daemon": _linked_into(paths.daemon_program()),
        "command line": set(_python_packages("ferrule")),
    }


def cyclonedx(parts: dict[str, set[Component]]) -> dict[str, Any]:
    def entry(kind: str, component: Component) -> dict[str, Any]:
        return {
            "type": kind,
            "bom-ref": component.name,
            "name": component.name,
            "version": component.version,
            "licenses": [{"license": {"name": component.licence}}],
        }

    def own(name: str) -> Component:
        return Component(name, metadata.version("ferrule"), "Apache-2.0")

    kinds = {name: "firmware" if name == "firmware" else "application" for name in parts}
    programs = [entry(kind, own(name)) for name, kind in kinds.items()]
    libraries = [entry("library", each) for each in sorted(set().union(*parts.values()))]
    uses = {name: sorted(each.name for each in members) for name, members in parts.items()}
    return {
        "bomFormat": "CycloneDX",
        "specVersion": "1.5",
        "version": 1,
        "metadata": {"component": entry("application", own("ferrule"))},
        "components": programs + libraries,
        "dependencies": [
            {"ref": name, "dependsOn": names}
            for name, names in ({"ferrule": list(parts)} | uses).items()
        ],
    }


def main() -> int:
    try:
        parts = inventory()
        Path(sys.argv[1]).write_text(json.dumps(cyclonedx(parts), indent=2) + "\n")
    except (Failure, OSError, subprocess.CalledProcessError) as error:
        terminal.error(str(error))
        return 1
    rows = [[part, c.name, c.version, c.licence] for part in parts for c in sorted(parts[part])]
    terminal.table(["in", "component", "version", "licence"], rows)
    terminal.say(f"As CycloneDX: {sys.argv[1]}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
