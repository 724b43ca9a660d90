"""Packages from conda-forge, through py-rattler, so that the user needs no conda."""

import asyncio
import platform
from dataclasses import dataclass
from pathlib import Path

from ferrule.errors import Failure


def suits_this_machine() -> bool:
    return (platform.system(), platform.machine()) == ("Linux", "x86_64")


@dataclass(frozen=True)
class CondaPrefix:
    """Exactly these packages: nothing is solved, so nothing changes between two installs."""

    sha256_by_spec: dict[str, str]
    kept: tuple[str, ...]
    """Patterns of the files and folders that we use. The rest is thrown away."""

    def fetch(self, work: Path) -> Path:
        if not suits_this_machine():
            raise Failure("its pinned packages are for Linux on x86-64")
        whole, prefix = work / "whole", work / "prefix"
        try:
            asyncio.run(self._install(whole, work / "cache"))
        except Exception as error:  # Rattler's errors have no narrower base class in common.
            raise Failure(f"conda-forge: {error}") from None
        for entry in [entry for pattern in self.kept for entry in whole.glob(pattern)]:
            place = prefix / entry.relative_to(whole)
            place.parent.mkdir(parents=True, exist_ok=True)
            entry.rename(place)
        return prefix

    async def _install(self, prefix: Path, cache: Path) -> None:
        import rattler  # The build reads the pins before this is installed.

        found = await rattler.Gateway(cache).query(
            ["conda-forge"], ["linux-64"], list(self.sha256_by_spec), recursive=False
        )
        offered = {
            record.sha256.hex(): record for group in found for record in group if record.sha256
        }
        for spec, sha256 in self.sha256_by_spec.items():
            if sha256 not in offered:
                raise Failure(f"no build of {spec} has the pinned SHA-256")
        # Rattler checks each download against its record's SHA-256.
        records = [offered[sha256] for sha256 in self.sha256_by_spec.values()]
        await rattler.install(
            records, prefix, cache, show_progress=False, execute_link_scripts=False
        )
