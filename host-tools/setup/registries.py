"""Packages from the Rust and JavaScript registries, through cargo and npm."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from setup.archive import only_file, unpack
from setup.process import run


@dataclass(frozen=True)
class Crate:
    name: str
    version: str
    sha256: str
    folder: str = "."
    trim: Callable[[Path], None] | None = field(default=None, repr=False)
    """Removes what we never read."""

    def fetch(self, work: Path) -> Path:
        # A cargo home of our own, so that a damaged file in the user's cache is never reused.
        home = work / "cargo"
        home.mkdir()
        # The user's proxy and certificate settings still apply.
        users_home = Path(os.environ.get("CARGO_HOME") or Path.home() / ".cargo")
        for settings in users_home.glob("config*"):
            (home / settings.name).symlink_to(settings.resolve())
        # `cargo info` is the one command that downloads a crate without its dependencies.
        run(
            os.environ.get("CARGO") or "cargo",
            *("info", f"{self.name}@{self.version}", "--registry", "crates-io"),
            cwd=work,
            environment={"CARGO_HOME": str(home)},
        )
        archive = only_file(home, f"registry/cache/*/{self.name}-{self.version}.crate")
        folder = unpack(archive, self.sha256, work) / self.folder
        if self.trim:
            self.trim(folder)
        return folder


@dataclass(frozen=True)
class NpmPackage:
    name: str
    version: str
    sha256: str

    def fetch(self, work: Path) -> Path:
        run("npm", "pack", "--ignore-scripts", f"{self.name}@{self.version}", cwd=work)
        return unpack(only_file(work, "*.tgz"), self.sha256, work)
