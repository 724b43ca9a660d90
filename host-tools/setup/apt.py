"""apt with sources and a state of our own, which needs no root and changes nothing."""

import re
import shutil
from pathlib import Path

from ferrule.errors import Failure
from setup.process import ending, run, say

KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"

# A mirror of any of these also carries the others.
DEBIAN_SUITES = {"bookworm", "trixie", "forky", "sid", "oldstable", "stable", "testing", "unstable"}

# The system's settings (proxy, credentials) still apply, except for these. Its hooks would change
# the system's state, and its default release is not among our sources.
PRIVATE_SETTINGS = """\
Dir::Etc::SourceList "/dev/null";
Dir::Etc::SourceParts "{state}/sources";
Dir::State::Lists "{state}/lists";
Dir::State::status "/dev/null";
Dir::Cache "{state}/cache";
Acquire::AllowInsecureRepositories "false";
Acquire::Languages "none";
APT::Get::AllowUnauthenticated "false";
#clear APT::Default-Release;
#clear APT::Update::Pre-Invoke;
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
"""


def of_debian(state: Path, release: str, architecture: str | None = None) -> Path:
    """Settings for a release's programs or, without an architecture, for its sources."""
    if (state / "apt.conf").exists():
        return state / "apt.conf"
    mirrors = debian_mirrors(release)
    if not mirrors:
        raise Failure("it comes from Debian, and this system has no Debian mirror")
    start = f"deb [arch={architecture} " if architecture else "deb-src ["
    entries = "".join(f"{start}signed-by={KEYRING}] {mirror} main\n" for mirror in mirrors)
    settings = _update(state, {"debian.list": entries}, f"Debian {release}", architecture)
    if not any((state / "lists").glob(f"*_{release}-security_main_*")):
        say("warning: no Debian security mirror answered, so the latest fixes may be missing")
    return settings


def of_this_system(state: Path) -> Path:
    """Settings for the sources of the system's own packages, with the keys that it trusts."""
    if (state / "apt.conf").exists():
        return state / "apt.conf"
    answer = run(
        "apt-config", "shell", "ONE", "Dir::Etc::SourceList/f", "MORE", "Dir::Etc::SourceParts/d"
    )
    places = dict(re.findall(r"(?m)^(ONE|MORE)='(.*)'$", answer))
    files = [Path(places["ONE"]), *sorted(Path(places["MORE"]).glob("*"))]
    sources = {
        f"{number}{file.suffix}": _for_sources(file.read_text(errors="replace"))
        for number, file in enumerate(files)
        if file.is_file() and file.suffix in (".list", ".sources")
    }
    return _update(state, sources, "this system", None)


def _for_sources(entries: str) -> str:
    """In either of apt's two formats."""
    entries = re.sub(r"(?m)^[ \t]*deb(?=\s)", "deb-src", entries)
    return re.sub(r"(?mi)^Types:.*", "Types: deb-src", entries)


def _update(state: Path, sources: dict[str, str], title: str, architecture: str | None) -> Path:
    for folder in ("lists/partial", "cache", "sources"):
        (state / folder).mkdir(parents=True)
    for name, text in sources.items():
        (state / "sources" / name).write_text(text)
    text = PRIVATE_SETTINGS.format(state=state)
    if architecture:
        text += f'APT::Architecture "{architecture}";\n#clear APT::Architectures;\n'
    settings = state / "apt.conf"
    settings.write_text(text)
    # One good mirror is enough: apt keeps no index from one that is down or that is not signed
    # with the right key, such as a vendor's repository that also calls its suite "bookworm".
    try:
        report = ending(run("apt-get", "-c", settings, "update"))
    except Failure as error:
        report = f": {error}"
    kind, index = ("package", "*_Packages*") if architecture else ("source", "*_Sources*")
    if not any((state / "lists").glob(index)):
        shutil.rmtree(state)
        raise Failure(f"no mirror gave a signed {kind} index for {title}{report}")
    return settings


def system_sources() -> list[str]:
    """The system's apt sources as "URI SUITE COMPONENT", whether or not it has package lists."""
    if not shutil.which("apt-get"):
        return []
    fields = "$(REPO_URI) $(RELEASE) $(COMPONENT)"
    return run("apt-get", "indextargets", "--no-release-info", "--format", fields).splitlines()


def debian_mirrors(release: str) -> list[str]:
    """The release, as "URI SUITE", on each Debian mirror and security mirror of the system."""
    mirrors, security_mirrors = set(), set()
    for source in system_sources():
        match source.split():
            case [uri, suite, "main"] if suite in DEBIAN_SUITES:
                mirrors.add(uri)
            case [uri, suite, "main"] if suite.removesuffix("-security") in DEBIAN_SUITES:
                security_mirrors.add(uri)
    if not security_mirrors:
        # A minimal system has none, but many mirrors keep /debian-security beside /debian.
        security_mirrors = {f"{uri[:-1]}-security/" for uri in mirrors if uri.endswith("/debian/")}
    suites = {release: mirrors, f"{release}-security": security_mirrors}
    return [f"{uri} {suite}" for suite, uris in suites.items() for uri in sorted(uris)]
