#!/usr/bin/python3 -IS
"""/usr/bin/ferrule. It sees only the package's own libraries, whatever else the system has."""

import sys
from typing import NoReturn

LIBRARIES = "/usr/lib/ferrule"

# These need the firmware, an emulator or large libraries.
LACKING = {"bench", "dashboard", "decrypt", "doctor", "flash", "image", "lab", "learn"}
LACKING |= {"recommend", "replay", "sign", "verify"}


def refuse(what: str) -> NoReturn:
    sys.exit(f"error: {what} is not in the gateway's package; use Ferrule's wheel, at a desk")


def main() -> None:
    if LACKING.intersection(sys.argv[1:2]):
        refuse(f"`ferrule {sys.argv[1]}`")
    sys.path.insert(0, LIBRARIES)
    from ferrule import cli
    from ferrule.cli.app import app

    for command in app.registered_commands:
        if (command.name or getattr(command.callback, "__name__", "")) in LACKING:
            command.hidden = True
    try:
        cli.main()
    except ModuleNotFoundError as error:
        refuse(f"this needs {error.name}, which")


if __name__ == "__main__":
    main()
