"""The files of two gateways, `a` and `b`, for guests."""

from pathlib import Path

from ferrule.site import creation


def create(folder: Path, ports: dict[str, tuple[str, str]]) -> None:
    """An emulated processor on a busy machine can stall for seconds, hence the long `max_delay`."""
    creation.create(folder, "a", ["b"], mesh=False)
    for side, (plant, network) in ports.items():
        file = folder / f"{side}.toml"
        top = f'plant = "{plant}"\nnetwork = "{network}"\nmax_delay = 60\n'
        file.write_text(top + file.read_text())
