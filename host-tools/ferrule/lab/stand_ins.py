"""Keys for the lab's gateways whose own are in the real ones, as after `rotate` or `enroll`.

The lab then runs a copy of the folder, so that nothing in the real one comes to list a stand-in.
"""

import os
from collections.abc import Sequence
from pathlib import Path

from ferrule import files
from ferrule.config import keys, toml_reader
from ferrule.lab.plan import Member
from ferrule.site import admins
from ferrule.site.edit import PSK
from ferrule.site.toml_edit import Document


class StandIns:
    def __init__(self, originals: Sequence[Member], names: Sequence[str], folder: Path) -> None:
        self.folder = folder
        self._originals = originals
        self._keys = {m.public_key: keys.generate() for m in originals if m.name in names}
        folder.mkdir(0o700)

    def copy(self) -> None:
        """Again for each reload."""
        spelled = {
            keys.format_public(real): keys.format_public(keys.public_bytes(key))
            for real, key in self._keys.items()
        }
        for path in self._originals[0].file.parent.glob("update*.pub"):
            self._keep(path.name, files.read_bytes(path))
        for member in self._originals:
            toml_reader.read(member.file)  # so that a mistake is named in the real file
            text = files.read_text(member.file)
            for real, stand_in in spelled.items():
                text = text.replace(real, stand_in)
            document = Document(self.folder / member.file.name, text)
            if key := self._keys.get(member.public_key):
                document.replace(
                    "public_key", "key_file", self._keep(f"{member.name}.key", keys.to_pem(key))
                )
            elif "key_file" in document.values:
                key_file = member.file.parent / document.values["key_file"].strip()
                document.set(
                    None, "key_file", self._keep(f"{member.name}.key", files.read_bytes(key_file))
                )
            for place, peer in document.tables("peer").items():
                if PSK in peer:
                    data = files.read_bytes(member.file.parent / peer[PSK].strip())
                    document.set(
                        place, PSK, self._keep(f"{member.name}+{place.position}.psk", data)
                    )
            for admin in member.config.admins:
                if os.access(path := admins.key_file(member.file.parent, admin.name), os.R_OK):
                    self._keep(path.name, files.read_bytes(path))
            files.replace(document.path, document.text.encode())

    def _keep(self, name: str, data: bytes) -> str:
        files.replace(self.folder / name, data, secret=True)
        return name
