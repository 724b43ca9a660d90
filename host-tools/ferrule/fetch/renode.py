"""Renode's pin, and the copy that an installed package keeps in its user's cache."""

import sys
from pathlib import Path

from ferrule import paths
from ferrule.errors import Failure
from ferrule.fetch import store
from ferrule.fetch.conda import CondaPrefix

# Renode and what it runs on. The .NET SDK compiles our models of the board.
_PACKAGES = {
    "renode-cli==1.16.1": "c7f970aee955bce3c68e087201530128eaedbe4bc1ad84c347442f8a2ac53098",
    "dotnet-sdk==10.0.100": "00b9b82d63c9aa797e79f3a85296271d22c29addc6111e22d06183b85557b5a6",
    "dotnet-runtime==10.0.0": "6cd38decdc40b67427c532beeb1bebb7d43881f005ac405b07f0c0ebccb0817d",
    "libgcc==16.2.0": "e031634c3a928f9594eba868bc46ef5230d6571a364a0c63215b06c4563bfcea",
    "libstdcxx==16.2.0": "fa7018298629fc429971fffd6ecba3d27a7b02e4e890d6a93ea01ffebe8cb745",
}
_USED = (
    "libexec/renode-cli",
    "lib/dotnet/dotnet",
    "lib/dotnet/host",
    "lib/dotnet/shared",
    "lib/dotnet/packs/Microsoft.NETCore.App.Ref/*/ref/*/*.dll",
    "lib/dotnet/sdk/*/Roslyn/bincore",
    "lib/libgcc_s.so*",
    "lib/libstdc++.so*",
)

PIN = CondaPrefix(_PACKAGES, _USED)
SIZE = "290 MB to download, 300 MB on disk"


def is_per_user() -> bool:
    """Whether Renode comes from the user's cache, rather than from `make` or $RENODE_DIR."""
    return not paths.checkout() and not paths.named_by(paths.override_variable("renode"))


def prefix() -> Path:
    """The conda prefix that holds Renode. An installed package downloads it on first use."""
    return cached() if is_per_user() else paths.dependency("renode")


def cache_folder() -> Path:
    return paths.user_cache() / "renode"


def is_cached() -> bool:
    return store.is_current(cache_folder(), PIN)


def cached() -> Path:
    """The user's copy, which is downloaded first if need be."""
    folder = cache_folder()
    if is_cached():
        return folder
    notice = f"Fetching the emulator, Renode, into {folder}: {SIZE}, once"
    try:
        with store.locked(folder.parent):
            store.install(
                {folder.name: PIN}, folder.parent, lambda _: print(notice, file=sys.stderr)
            )
    except OSError as error:
        raise Failure(
            f"cannot keep Renode in {folder.parent}: {error.strerror}; "
            "set XDG_CACHE_HOME to another folder, or RENODE_DIR to a copy of your own"
        ) from None
    except Failure as error:
        raise Failure("; ".join(str(error).splitlines())) from None
    return folder
