"""`ferrule pin`: changes the stations that a gateway's peers pin to it."""

from collections.abc import Mapping, Sequence
from itertools import zip_longest
from pathlib import Path

from ferrule import terminal
from ferrule.config import values
from ferrule.errors import BadInput, Failure
from ferrule.manage import site_change, status, target
from ferrule.manage.target import Access
from ferrule.site.edit import Site, editing

_RULE_ADDRESSES = ("source", "destination", "address")


def run(
    folder: Path,
    word: str,
    given: Sequence[str],
    replaced: Sequence[str],
    access: Access,
    *,
    move: bool = False,
    yes: bool,
) -> None:
    """Pins the addresses that are given, or else those that the gateway has learned. With `move`,
    they are taken from the gateways that they are pinned to."""
    new, old = _addresses(given), _addresses(replaced)
    with editing(folder) as site:
        name = site.member(word)
        lists = [
            d.tables("peer")[place].get("stations", []) for _, d, place in site.entries_of(name)
        ]
        pinned = [set(map(values.address, texts)) for texts in lists]
        if not pinned:
            raise BadInput(f"no gateway of {folder} has {name} as a peer")
        for address in set(old).difference(*pinned):
            raise BadInput(f"--replace {address.hex(':')}: that is not pinned to {name}")
        new = new or [a for a in _learned(site, name, access) if a not in old]
        new = [address for address in new if not all(address in each for each in pinned)]
        if old and not new:
            raise BadInput(f"{name} has learned no new station; connect it, or give its address")
        _take_from_others(site, name, new, move=move)
        pairs = list(zip_longest(old, new))
        swaps = {before: after for before, after in pairs if before}
        dummy = {_nobody(site.entries[name].config.address): None} if new else {}
        _edit_pins(site, name, {**dummy, **swaps}, [after for before, after in pairs if not before])
        _edit_rules(
            site, swaps, unambiguous=len(old) == len(new) and (len(old) == 1 or bool(given))
        )

        names = [other for other, _, _ in site.entries_of(name)]
        names += [other for other, document in site.documents.items() if document.changed]
        plans, failures = site_change.plans_of(site, names, access)
        for sign, addresses in ("-", old), ("+", new):
            for address in addresses:
                terminal.say(f"{sign} {address.hex(':')}")
        if not new:
            terminal.say(f"{name}: there is no station left to pin")
        elif not given and not yes:
            terminal.require_consent(f"Are these all meant to be behind {name}?")
        site_change.save_and_apply(site, plans.values(), access, ["stations"], yes=yes)
    for error in failures.values():
        terminal.error(str(error))
    if failures:
        left = ", ".join(file.stem for file in failures)
        raise Failure(f"the files have the change, but not {left}; run `ferrule apply {folder}`")


def _addresses(words: Sequence[str]) -> list[bytes]:
    found = []
    for word in words:
        try:
            found.append(values.address(word))
        except ValueError as error:
            raise BadInput(f"{word!r}: {error}") from None
    return list(dict.fromkeys(found))


def _learned(site: Site, name: str, access: Access) -> list[bytes]:
    with target.connect(site.documents[name].path, access) as channel:
        stations = status.read(channel)["stations"]
    return sorted(values.address(each["address"]) for each in stations if not each["peer"])


def _take_from_others(site: Site, name: str, new: Sequence[bytes], *, move: bool) -> None:
    """Sharing an address lets each of the gateways speak for it, so that takes an edit by hand."""
    for holder, entry in site.entries.items():
        document = site.documents[holder]
        for (place, table), peer in zip(
            document.tables("peer").items(), entry.config.peers, strict=True
        ):
            taken = [text for text in table.get("stations", []) if values.address(text) in new]
            if peer.name == name or not taken:
                continue
            if not move:
                raise BadInput(
                    f"{values.address(taken[0]).hex(':')} is pinned to {peer.name} in "
                    f"{document.path}; if it has moved, give --move"
                )
            # Without a list that gateway could speak for any station, so it keeps a dummy.
            stand_in = [_nobody(peer.address).hex(":")] if len(taken) == len(peer.stations) else []
            document.edit_list(place, "stations", dict.fromkeys(taken), stand_in)


def _nobody(gateway: bytes) -> bytes:
    """A local address that no station has, and that differs from gateway to gateway."""
    return bytes([gateway[0] ^ 0x80]) + gateway[1:]


def _edit_pins(
    site: Site, name: str, swaps: Mapping[bytes, bytes | None], added: Sequence[bytes]
) -> None:
    for _, document, place in site.entries_of(name):
        texts = {values.address(t): t for t in document.tables("peer")[place].get("stations", [])}
        here = {
            texts[old]: new.hex(":") if new and new not in texts else None
            for old, new in swaps.items()
            if old in texts
        }
        others = [*added, *(new for old, new in swaps.items() if new and old not in texts)]
        missing = [address.hex(":") for address in others if address not in texts]
        if here or missing:
            document.edit_list(place, "stations", here, missing)


def _edit_rules(site: Site, swaps: Mapping[bytes, bytes | None], *, unambiguous: bool) -> None:
    for name, document in site.documents.items():
        for place, rule in zip(
            document.tables("rule"), site.entries[name].config.rules, strict=True
        ):
            for key in _RULE_ADDRESSES:
                if (old := getattr(rule, key)) not in swaps:
                    continue
                if not unambiguous or not (new := swaps[old]):
                    raise BadInput(
                        f"{document.path}: the rule {rule.name} names {old.hex(':')}; give one "
                        "new address for each --replace, in the same order"
                    )
                document.set(place, key, new.hex(":"))
