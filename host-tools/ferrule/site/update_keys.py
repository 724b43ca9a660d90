"""The keys that sign a site's firmware: one in use, and a spare that can replace it.

Boards are commissioned from the public files, so both private ones may be kept elsewhere.
"""

import os
from pathlib import Path

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec

from ferrule import files, terminal
from ferrule.board.commissioning import Owner
from ferrule.config import keys
from ferrule.errors import BadInput
from ferrule.site.transaction import Transaction, locked

KEY, SPARE = "update.key", "update-spare.key"


def refuse_name(name: str) -> None:
    """For a new gateway or administrator, whose key would take the place of one of these."""
    if f"{name.casefold()}.key" in (KEY, SPARE):
        raise BadInput(f"the name {name!r} is taken by a key that signs firmware; choose another")


def _public_file(key_file: Path) -> Path:
    return key_file.with_suffix(".pub")


def new_pair(key_file: Path) -> dict[Path, bytes]:
    return _pair(key_file, keys.generate())


def _pair(key_file: Path, key: keys.PrivateKey) -> dict[Path, bytes]:
    return {_public_file(key_file): _public_pem(key), key_file: keys.to_pem(key)}


def _public_pem(key: keys.PrivateKey) -> bytes:
    form = serialization.PublicFormat.SubjectPublicKeyInfo
    return key.public_key().public_bytes(serialization.Encoding.PEM, form)


def _commit(change: Transaction, contents: dict[Path, bytes]) -> None:
    for path, data in contents.items():
        change.create(path, data, secret=path.suffix == ".key")
    change.commit()


def _public_key(key_file: Path) -> bytes | None:
    path = _public_file(key_file)
    if not os.path.lexists(path):
        return None
    try:
        key = serialization.load_pem_public_key(files.read_text(path).encode())
        if not isinstance(key, ec.EllipticCurvePublicKey) or key.curve.name != "secp256r1":
            raise ValueError
    except ValueError:
        raise BadInput(f"{path}: is not a public P-256 key in PEM") from None
    form = serialization.PublicFormat.UncompressedPoint
    return key.public_bytes(serialization.Encoding.X962, form)


def known(folder: Path) -> Owner | None:
    key = _public_key(folder / KEY)
    return Owner(key, _public_key(folder / SPARE)) if key else None


def owner(folder: Path) -> Owner:
    """A site from before there were updates gets its keys now."""
    with locked(folder):
        _refuse_namesake(folder)
        if found := known(folder):
            return found
        has_spare = _public_key(folder / SPARE)
        missing = new_pair(folder / KEY) | ({} if has_spare else new_pair(folder / SPARE))
        _commit(Transaction(folder, "update"), missing)
        terminal.warn([f"made {folder / KEY}, which signs firmware; {advice(folder)}"])
        return owner(folder)


def _refuse_namesake(folder: Path) -> None:
    """In an older site a gateway or an administrator may have that name, and must not sign."""
    for key_file in (folder / KEY, folder / SPARE):
        if os.path.lexists(key_file) and not os.path.lexists(_public_file(key_file)):
            raise BadInput(
                f"{key_file}: has no {_public_file(key_file).name} beside it. If it is a gateway's "
                "or an administrator's key, rename it; otherwise put that file back"
            )


def advice(folder: Path) -> str:
    return f"move {folder / SPARE} to a safe place: it replaces {KEY} if that is lost or stolen"


def signing_key(folder: Path, name: str = KEY) -> keys.PrivateKey:
    path = folder / name
    if not os.path.lexists(path):
        raise BadInput(f"{path} is not there; put it back, or sign with imgtool where it is kept")
    key = keys.load(path)
    if keys.public_bytes(key) != _public_key(path):
        raise BadInput(f"{path} does not belong to {_public_file(path)}, which the boards trust")
    return key


def replace(folder: Path, key: keys.PrivateKey, spare: keys.PrivateKey) -> None:
    with locked(folder):
        _commit(
            Transaction(folder, "update"), _pair(folder / KEY, key) | _pair(folder / SPARE, spare)
        )
