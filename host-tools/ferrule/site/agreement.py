"""Whether the files of a site agree with each other."""

import contextlib
import os
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from ferrule import files
from ferrule.config import keys, toml_reader
from ferrule.config.model import Entry, Peer
from ferrule.config.toml_table import Table
from ferrule.errors import BadInput
from ferrule.site import admins, edit

Entries = Mapping[Path, Entry]


@dataclass(frozen=True)
class Problem:
    text: str
    files: tuple[Path, ...]
    is_half_a_removal: bool = False
    """One end no longer lists the other. That must not keep `apply` from cutting it off."""


def read_all(folder: Path) -> dict[Path, Entry]:
    return {file: toml_reader.read(file) for file in edit.configurations(folder)}


def read_beside(file: Path) -> dict[Path, Entry]:
    """With the others that can be read. A gateway's own machine may lack their keys."""
    entries = {file: toml_reader.read(file)}
    for other in sorted(file.parent.glob("*.toml")):
        with contextlib.suppress(BadInput):
            entry = toml_reader.read(other)
            if entry.config.name != entries[file].config.name:  # or else it is a copy
                entries[other] = entry
    return entries


def by_key(entries: Entries) -> dict[bytes, Path]:
    return {key: file for file, entry in entries.items() for key in entry.public_keys}


def problems(entries: Entries) -> list[Problem]:
    found = [*_duplicates(entries), *_of_links(entries), *_of_admin_keys(entries)]
    found += [Problem(text, (file,)) for file in entries for text in exposed_keys(file)]
    texts = {problem.text: problem for problem in found}
    for problem in found:  # a key file may be many gateways'
        same = texts[problem.text]
        if same is not problem:
            texts[problem.text] = Problem(same.text, same.files + problem.files)
    return list(texts.values())


def strangers(entries: Entries) -> list[str]:
    """Peers that may be managed from elsewhere, or be forgotten."""
    names, known = {entry.config.name for entry in entries.values()}, by_key(entries)
    return [
        f"{file}: the peer {peer.name} has no file here, so its end is not checked"
        for file, entry in entries.items()
        for peer in entry.config.peers
        if peer.name not in names and peer.public_key not in known
    ]


def exposed_keys(file: Path) -> list[str]:
    top = Table.read(file)
    named = [top.values.get("key_file"), *(t.values.get(edit.PSK) for t in top.tables("peer"))]
    paths = [file.parent / name.strip() for name in named if isinstance(name, str)]
    return list(filter(None, map(files.exposure, paths)))


def _duplicates(entries: Entries) -> Iterator[Problem]:
    first: dict[tuple[str, object], Path] = {}
    for file, entry in entries.items():
        config = entry.config
        facts: dict[str, object] = {
            "name": config.name,
            "key": entry.public_key,
            "Ethernet address": config.address,
            "ipv4_address": config.ipv4 and config.ipv4.ip,
        }
        for what, value in facts.items():
            if value and (other := first.setdefault((what, value), file)) != file:
                yield Problem(f"{other} and {file} have the same {what}; change one", (other, file))
                break


def _of_links(entries: Entries) -> Iterator[Problem]:
    owners = by_key(entries)
    named = {entry.config.name: file for file, entry in entries.items()}

    def other_end(peer: Peer) -> Path | None:
        return named.get(peer.name) or owners.get(peer.public_key)

    listings = {
        (file, other): peer
        for file, entry in entries.items()
        for peer in entry.config.peers
        if (other := other_end(peer))
    }
    for (file, other), peer in listings.items():
        end, back = entries[other], listings.get((other, file))
        name = end.config.name
        if end.public_key not in peer.public_keys:
            owner = owners.get(peer.public_key)
            cause = f"is that of {owner}; are two key files swapped?" if owner else ""
            cause = cause or f"is not the one that `ferrule check {other}` shows"
            yield Problem(f"{file}: peer {peer.name}: public_key {cause}", (file, other))
        elif peer.address != end.config.address:
            text = f"{file}: peer {peer.name}: address must be {end.config.address.hex(':')}"
            yield Problem(f"{text}, as in {other}", (file, other))
        elif not back:
            text = f"{file} lists {name}, but {other} does not list {entries[file].config.name}"
            yield Problem(f"{text}; add it there, or use `ferrule remove`", (file, other), True)
        elif file < other:
            yield from _of_one_link((file, other), peer, back)
            if entries[file].config.ring != end.config.ring:
                text = f"only one of {file} and {other} has ring = true; set it in both or neither"
                yield Problem(text, (file, other))


def _of_one_link(ends: tuple[Path, Path], peer: Peer, back: Peer) -> Iterator[Problem]:
    both = f"{ends[0]} and {ends[1]}"
    if not set(peer.suites) & set(back.suites):
        lists = " against ".join(", ".join(each.suites) for each in (peer, back))
        yield Problem(f"{both} have no suite in common: {lists}", ends)
    if peer.preshared_key != back.preshared_key:
        yield Problem(f"{both} have different preshared keys; `ferrule psk` makes one", ends)


def _of_admin_keys(entries: Entries) -> Iterator[Problem]:
    listed: defaultdict[tuple[Path, bytes], list[Path]] = defaultdict(list)
    for file, entry in entries.items():
        for admin in entry.config.admins:
            listed[admins.key_file(file.parent, admin.name), admin.public_key].append(file)
    for (key_file, public_key), listers in listed.items():
        held = list(filter(os.path.lexists, (key_file, admins.next_key_file(key_file))))
        yield from (Problem(text, tuple(listers)) for text in map(files.exposure, held) if text)
        readable = [keys.load(path) for path in held if os.access(path, os.R_OK)]
        if readable and public_key not in map(keys.public_bytes, readable):
            text = f"{key_file} is not the key that {listers[0]} lists under that name"
            yield Problem(f"{text}; put the right one back, or move it away", tuple(listers))
