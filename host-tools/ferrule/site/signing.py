"""`ferrule sign`: the built firmware, as an image that a site's boards take."""

import os
from importlib import metadata
from pathlib import Path

from ferrule import files, terminal
from ferrule.board import builds, signed_image
from ferrule.errors import BadInput
from ferrule.site import agreement, history, update_keys
from ferrule.site.transaction import locked


def run(
    folder: Path, output: Path, version: str | None, counter: int | None, *, replace_key: bool
) -> None:
    version = version or metadata.version("ferrule")
    signed_image.version_numbers(version)
    _refuse_other_file(output)
    with locked(folder):
        configs = [entry.config for entry in agreement.read_all(folder).values()]
        suites = {suite for config in configs for suite in config.suites}
        firmware = builds.to_flash(suites)
        update_keys.owner(folder)
        if replace_key:
            update_keys.replace(folder)
            terminal.say(f"Replaced the update key. Now {update_keys.advice(folder)}.")
        key, spare = update_keys.signing_key(folder), update_keys.owner(folder).spare
        image = signed_image.sign(firmware.code, key, version, counter, spare)
        files.replace(output, image.data)
        facts = f"firmware {image.version}, with the security counter {image.security_counter}"
        history.note(folder, history.line("signed", [f"{facts} and the ID {image.id.hex()}"]))
    if lacking := sorted(suites - set(firmware.suites())):
        terminal.warn(
            [f"the firmware lacks {', '.join(lacking)}, so a board that lists it refuses"]
        )
    terminal.say(f"Wrote {output}: {facts}.")
    terminal.say(f"Next: ferrule update {terminal.quoted(folder)} {terminal.quoted(output)}")


def _refuse_other_file(path: Path) -> None:
    """A slip in -o must not cost a key or a configuration."""
    files.require_usable_name(path)
    if os.path.lexists(path) and files.read_bytes(path)[:4] not in (signed_image.MAGIC, b""):
        raise BadInput(f"{path} exists and is not a signed image; choose another name")
    if not path.absolute().parent.is_dir():
        raise BadInput(f"{path}: its folder does not exist")
