"""When a report was made, and with what."""

import platform
from datetime import datetime
from importlib import metadata


def date() -> str:
    return datetime.now().astimezone().isoformat(" ", "seconds")


def versions(target: str) -> dict[str, str]:
    """Firmware and daemon are built with the tools. What installed gateways run is not known."""
    ours = metadata.version("ferrule")
    gateways = {"stm32": {"firmware": ours}, "linux": {"daemon": ours}}.get(target, {})
    machine = {"Python": platform.python_version(), platform.system(): platform.release()}
    return {"Ferrule": ours, **gateways, **machine}
