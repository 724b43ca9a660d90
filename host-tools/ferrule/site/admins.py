"""`ferrule admin`: the keys that may manage a site's gateways."""

import os
from pathlib import Path

from ferrule.config import keys, management, values
from ferrule.config.model import Admin
from ferrule.config.toml_table import Table
from ferrule.errors import BadInput
from ferrule.site import creation, update_keys
from ferrule.site.edit import Change, Site, editing
from ferrule.site.toml_edit import Document


def key_file(directory: Path, name: str) -> Path:
    return directory / f"{name}.key"


def next_key_file(key_file: Path) -> Path:
    """Holds the new key while one rotates."""
    return key_file.with_name(f"{key_file.name}.next")


def listed_in(document: Document) -> tuple[Admin, ...]:
    return management.read_admins(Table.parse(document.path, document.text))


def add(directory: Path, word: str, *, read_only: bool) -> Change:
    """Lists DIR/NAME.key in every file, and makes it first if it is not there."""
    with editing(directory) as site:
        name = word if word == creation.ADMIN else creation.check_names([*site.documents, word])[-1]
        path = key_file(directory, name)
        known = {
            a.public_key for d in site.documents.values() for a in listed_in(d) if a.name == name
        }
        if not known:
            update_keys.refuse_name(name)
        if os.path.lexists(next_key_file(path)):
            raise BadInput(f"{name} is rotating; first `ferrule rotate {directory} {name}`")
        if os.path.lexists(path):
            public_key = keys.public_bytes(keys.load(path))
        elif len(known) == 1:  # its owner has taken it away
            (public_key,) = known
        else:
            key = keys.generate()
            site.new_files[path] = keys.to_pem(key)
            public_key = keys.public_bytes(key)
        admin = Admin(name, public_key, read_only)
        for document in site.documents.values():
            document.unset(None, creation.admin_key_of(Admin(name, public_key, not read_only)))
            document.set(None, creation.admin_key_of(admin), keys.format_public(public_key))
        _require_an_admin(site)
        if not any(document.changed for document in site.documents.values()):
            if not os.path.lexists(path):
                raise BadInput(
                    f"every file lists {name} already, but {path} is not there; if it is lost, "
                    f"run `ferrule rotate {directory} {name} --key` with the recovery key"
                )
            site.change.notes.append(f"every file lists {name} already")
        return site.save(name)


def remove(directory: Path, name: str) -> Change:
    with editing(directory) as site:
        listed = [(d, admin) for d in site.documents.values() for admin in listed_in(d)]
        names = {admin.name for _, admin in listed}
        if name not in names:
            fix = values.nearest(name, sorted(names)) if names else "it lists no keys"
            raise BadInput(f"{directory} has no administrator {name}; {fix}")
        for document, admin in listed:
            if admin.name == name:
                document.unset(None, creation.admin_key_of(admin))
        _require_an_admin(site)
        site.obsolete += [key_file(directory, name), next_key_file(key_file(directory, name))]
        return site.save(name)


def _require_an_admin(site: Site) -> None:
    for name, document in site.documents.items():
        if document.changed and all(admin.read_only for admin in listed_in(document)):
            raise BadInput(f"that would leave nobody to manage {name}; add an administrator first")
