"""Hatchling's build hook: puts the bundle into a wheel.

The wheel has the daemon, and is tagged for this platform. With FERRULE_WHEEL=desk it has none, and
suits every system.
"""

import os
import re
import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BundleHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._staging = tempfile.TemporaryDirectory(prefix="ferrule-bundle-")
        if version == "editable":
            return  # It uses the source tree's own build.

        if sys.platform != "linux":
            self.app.abort("error: Ferrule is built on Linux; install a wheel from `make wheel`")
        with_daemon = os.environ.get("FERRULE_WHEEL") != "desk"

        # Hatchling loads this file by its path, so its neighbours cannot be imported yet.
        sys.path.insert(0, str(Path(self.root, "host-tools")))
        from ferrule import paths
        from ferrule.errors import Failure
        from setup import bundle

        try:
            bundle.fill(Path(self._staging.name), with_daemon=with_daemon)
        except Failure as error:
            self.app.abort(f"error: {error}")
        build_data["force_include"][self._staging.name] = f"ferrule/{paths.BUNDLE.name}"
        if with_daemon:
            # It is a program, not an extension module, so it suits every version of Python.
            build_data["tag"] = "py3-none-" + re.sub(r"[-.]", "_", sysconfig.get_platform())
            build_data["pure_python"] = False

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._staging.cleanup()
