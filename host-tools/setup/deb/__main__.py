"""`python -m setup.deb debian|package ARCHITECTURE FOLDER`, the two steps of build.mk."""

import sys
from pathlib import Path

from ferrule.errors import Failure
from setup.deb import binaries, package
from setup.process import say


def main() -> int:
    step, architecture, folder = sys.argv[1:]
    try:
        if step == "debian":
            binaries.fetch(architecture, Path(folder).absolute())
        else:
            print(f"The package is {package.build(architecture, Path(folder))}")
    except (Failure, OSError) as error:
        say(f"cannot make the package for {architecture}: {error}")
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
