"""`ferrule sign`: the built firmware, as an image that a site's boards take."""

from importlib import metadata
from pathlib import Path

from ferrule import files, terminal
from ferrule.board import builds, signed_image
from ferrule.config import keys
from ferrule.site import agreement, history, update_keys
from ferrule.site.transaction import locked


def run(
    folder: Path, output: Path, version: str | None, counter: int | None, *, replace_key: bool
) -> None:
    version = version or metadata.version("ferrule")
    signed_image.version_numbers(version)
    files.require_same_kind(output, signed_image.MAGIC, "a signed image")
    with locked(folder):
        configs = [entry.config for entry in agreement.read_all(folder).values()]
        suites = {suite for config in configs for suite in config.suites}
        firmware = builds.to_flash(suites)
        spare = update_keys.owner(folder).spare
        if replace_key:
            key, new_spare = update_keys.signing_key(folder, update_keys.SPARE), keys.generate()
            spare = keys.public_bytes(new_spare)
        else:
            key = update_keys.signing_key(folder)
        image = signed_image.sign(firmware.code, key, version, counter, spare)
        # The keys change last: a second try would replace them again, by one that no board knows.
        with files.draft_of(output, image.data, secret=False):
            if replace_key:
                update_keys.replace(folder, key, new_spare)
                terminal.say(f"Replaced the update key. Now {update_keys.advice(folder)}.")
        facts = f"firmware {image.version}, with the security counter {image.security_counter}"
        history.note(folder, history.line("signed", [f"{facts} and the ID {image.id.hex()}"]))
    if lacking := sorted(suites - set(firmware.suites())):
        terminal.warn(
            [f"the firmware lacks {', '.join(lacking)}, so a board that lists it refuses"]
        )
    terminal.say(f"Wrote {output}: {facts}.")
    terminal.say(f"Next: ferrule update {terminal.quoted(folder)} {terminal.quoted(output)}")
