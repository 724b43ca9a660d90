"""Debian 13 source packages, through apt with a private state that needs no root."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from ferrule.errors import Failure
from setup.archive import only_file, verify
from setup.process import ending, run, say

RELEASE = "trixie"
KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"

# A mirror of any of these also carries RELEASE.
DEBIAN_SUITES = {"bookworm", "trixie", "forky", "sid", "oldstable", "stable", "testing", "unstable"}

# The system's settings (proxy, credentials) still apply, except for these. Its hooks would change
# the system's state, and its default release is not among our sources.
PRIVATE_SETTINGS = """\
Dir::Etc::SourceList "{state}/sources.list";
Dir::Etc::SourceParts "/dev/null";
Dir::State::Lists "{state}/lists";
Dir::Cache "{state}/cache";
Acquire::AllowInsecureRepositories "false";
APT::Get::AllowUnauthenticated "false";
#clear APT::Default-Release;
#clear APT::Update::Pre-Invoke;
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
"""


@dataclass(frozen=True)
class DebianSource:
    """The pin is on the original tarball. Debian's patches move with its security fixes, so
    they are vouched for by the archive's signature instead."""

    name: str
    sha256: str

    def fetch(self, work: Path) -> Path:
        # Beside the work folder, so that all packages of one run share one `apt-get update`.
        settings = private_apt(work.parent / "apt")
        run("apt-get", "-c", settings, "source", "--download-only", self.name, cwd=work)
        verify(only_file(work, "*.orig.tar.*[z2]"), self.sha256)
        run("dpkg-source", "--extract", only_file(work, "*.dsc"), "unpacked", cwd=work)
        return work / "unpacked"


def private_apt(state: Path) -> Path:
    """Downloads RELEASE's source index into `state` and returns the settings that use it."""
    settings = state / "apt.conf"
    if settings.exists():
        return settings
    entries = source_entries(system_sources())
    if not entries:
        raise Failure("it is a Debian source package, and this system has no Debian mirror")
    (state / "lists/partial").mkdir(parents=True)
    (state / "cache").mkdir()
    (state / "sources.list").write_text("".join(f"{entry}\n" for entry in entries))
    settings.write_text(PRIVATE_SETTINGS.format(state=state))
    # One good mirror is enough: apt keeps no index from one that is down or that Debian has not
    # signed, such as a vendor's repository that also calls its suite "bookworm".
    try:
        report = ending(run("apt-get", "-c", settings, "update"))
    except Failure as error:
        report = f": {error}"
    if not any((state / "lists").glob("*_Sources*")):
        raise Failure(f"no mirror gave a signed source index for Debian {RELEASE}{report}")
    if not any((state / "lists").glob(f"*_{RELEASE}-security_*_Sources*")):
        say("warning: no Debian security mirror answered, so the latest fixes may be missing")
    return settings


def system_sources() -> list[str]:
    """The system's apt sources as "URI SUITE COMPONENT", whether or not it has package lists."""
    if not shutil.which("apt-get"):
        return []
    fields = "$(REPO_URI) $(RELEASE) $(COMPONENT)"
    return run("apt-get", "indextargets", "--no-release-info", "--format", fields).splitlines()


def source_entries(sources: list[str]) -> list[str]:
    """A deb-src entry for RELEASE on each Debian mirror and security mirror among the sources."""
    mirrors, security_mirrors = set(), set()
    for source in sources:
        match source.split():
            case [uri, suite, "main"] if suite in DEBIAN_SUITES:
                mirrors.add(uri)
            case [uri, suite, "main"] if suite.removesuffix("-security") in DEBIAN_SUITES:
                security_mirrors.add(uri)
    if not security_mirrors:
        # A minimal system has none, but many mirrors keep /debian-security beside /debian.
        security_mirrors = {f"{uri[:-1]}-security/" for uri in mirrors if uri.endswith("/debian/")}
    suites = {RELEASE: mirrors, f"{RELEASE}-security": security_mirrors}
    return [
        f"deb-src [signed-by={KEYRING}] {uri} {suite} main"
        for suite, uris in suites.items()
        for uri in sorted(uris)
    ]
