"""`ferrule rekey` and `ferrule reboot`, which return when the gateway has done it."""

import contextlib
import time
from collections.abc import Collection

from ferrule import config_values as values
from ferrule.errors import BadInput, Failure
from ferrule.manage import status
from ferrule.manage.channel import Channel, NoAnswer, Request

_PATIENCE_SECONDS = 30
_PAUSE_SECONDS = 0.2


def rekey(channel: Channel, peer: str | None) -> dict[str, bool]:
    """For each peer concerned, whether it has new keys. One that is down gets them anyway."""
    peers = {each["name"]: each for each in status.read(channel)["peers"]}
    if peer is not None and peer not in peers:
        fix = values.nearest(peer, peers) if peers else "it has none"
        raise BadInput(f"{channel.name} has no peer {peer}; {fix}")
    channel.ask(Request.REKEY, (peer or "").encode())
    names = [peer] if peer else list(peers)
    secured = [name for name in names if peers[name]["state"] == "secured"]
    await_new_keys(channel, secured)
    return {name: name in secured for name in names}


def await_new_keys(channel: Channel, names: Collection[str]) -> None:
    deadline = time.monotonic() + max(_PATIENCE_SECONDS, len(names))
    while True:
        now = status.read(channel)
        peers = [peer for peer in now["peers"] if peer["name"] in names]
        waiting = [p for p in peers if p["name"] in now["rekeying"] or p["state"] != "secured"]
        if not waiting:
            return
        if time.monotonic() > deadline:
            reason = waiting[0]["last_error"] or "no answer"
            raise Failure(f"{channel.name} has no new keys with {waiting[0]['name']}: {reason}")
        time.sleep(_PAUSE_SECONDS)


def reboot(channel: Channel) -> None:
    """It is back when it has been running for less long than we have waited."""
    status.read(channel)  # so that a gateway that is not there is reported as that
    asked_at = time.monotonic()
    with contextlib.suppress(NoAnswer):  # it may be gone before a lost reply can be repeated
        channel.ask(Request.REBOOT)
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while time.monotonic() < deadline:
        time.sleep(_PAUSE_SECONDS)
        with contextlib.suppress(NoAnswer):
            if status.read(channel)["uptime"] < time.monotonic() - asked_at:
                return
    raise Failure(f"{channel.name} has not come back from a restart in {_PATIENCE_SECONDS} s")
