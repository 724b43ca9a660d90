"""`ferrule metrics`: the status of gateways for Prometheus. docs/monitor.md lists the metrics."""

import sys
import threading
from collections.abc import Iterable, Mapping

from prometheus_client import CollectorRegistry, generate_latest, start_http_server
from prometheus_client.metrics_core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from ferrule import terminal
from ferrule.manage import listening
from ferrule.manage.status import FIRST_RELEASE, Status, is_protected, refused
from ferrule.manage.survey import Survey

# The labels after "gateway", and the help. A name that ends in _total is a counter's.
_METRICS = {
    "up": ("", "Whether the gateway answered."),
    "info": ("kind address configuration", "Always 1."),
    "version_info": ("version", "Always 1."),
    "problems": ("", "Reasons for which frames are not getting through now."),
    "uptime_seconds": ("", "Time since it started."),
    "matches_file": ("", "Whether it runs the configuration in its file."),
    "on_trial": ("", "Whether a change awaits confirmation."),
    "monitor_mode": ("", "Whether monitor mode lets any frames cross in clear."),
    "bypass": ("", "Whether a rule lets frames cross in clear."),
    "link_up": ("port", "Whether the port has a link."),
    "link_half_duplex": ("port", "Whether that link is half duplex."),
    "peer_secured": ("peer", "Whether the peer is heard, under a key."),
    "peer_protected": ("peer", "Whether it is secured, and not in clear."),
    "peer_worst_gap_seconds": ("peer", "The longest pause between its cyclic frames."),
    "peer_recent_gap_seconds": ("peer", "The same in the last 10 to 20 s."),
    "peer_info": ("peer suite", "Always 1, for a peer with a key."),
    "peer_key_age_seconds": ("peer", "Age of the traffic keys."),
    "peer_handshakes_total": ("peer", "Completed handshakes."),
    "peer_frames_total": ("peer direction", "Plant frames sent to and received from the peer."),
    "clear_frames_total": ("direction", "Frames that crossed the network unprotected."),
    "dropped_frames_total": ("reason", "Frames that were dropped."),
    "refused_frames_total": ("", "The same without the harmless reasons."),
    "counted_frames_total": ("count", "Frames of the kinds that a gateway counts, drops apart."),
    "rule_hits_total": ("rule action", "Frames that the rule decided."),
    "stations": ("", "Stations that are learned or pinned."),
    "management_total": ("result", "Management requests served, and datagrams refused."),
}

# The first release's gateways have no "counts".
_COUNTER_TABLES = {
    "drops": "dropped_frames_total",
    "counts": "counted_frames_total",
    "management": "management_total",
}

Sample = tuple[str, tuple[str, ...], float]


def _samples(status: Status) -> Iterable[Sample]:
    answered = "management" in status
    yield "up", (), answered
    if not answered:
        return
    yield "info", (status["kind"], status["address"], status["configuration"]), 1
    yield "version_info", (status.get("version", FIRST_RELEASE),), 1
    yield "problems", (), len(status["problems"])
    yield "refused_frames_total", (), refused(status)
    yield "uptime_seconds", (), status["uptime"]
    if status["matches_file"] is not None:
        yield "matches_file", (), status["matches_file"]
    yield "on_trial", (), status["trial"] is not None
    yield "monitor_mode", (), status["monitor"] or status["peer_monitor"]
    yield "bypass", (), status["bypass"]
    yield "stations", (), len(status["stations"])
    for port in ("plant", "network"):
        yield "link_up", (port,), status[port]["link"]
        yield "link_half_duplex", (port,), status["links"][port]["half_duplex"]
    for direction in ("sent", "received"):
        yield "clear_frames_total", (direction,), status[f"clear_{direction}"]
    for peer in status["peers"]:
        name = peer["name"]
        yield "peer_secured", (name,), peer["state"] == "secured"
        yield "peer_protected", (name,), is_protected(peer)
        for key in ("worst_gap", "recent_gap"):
            if peer.get(key) is not None:
                yield f"peer_{key}_seconds", (name,), peer[key]
        for key in peer:
            if f"peer_{key}_total" in _METRICS:
                yield f"peer_{key}_total", (name,), peer[key]
        for direction in ("sent", "received"):
            yield "peer_frames_total", (name, direction), peer[direction]
        if peer["suite"]:
            yield "peer_info", (name, peer["suite"]), 1
            yield "peer_key_age_seconds", (name,), peer["key_age"]
    for key, metric in _COUNTER_TABLES.items():
        for name, count in status.get(key, {}).items():
            yield metric, (name,), count
    for rule in status["rules"]:
        yield "rule_hits_total", (rule["name"], rule["action"]), rule["hits"]


def families(statuses: Mapping[str, Status]) -> list[Metric]:
    made = {
        name: (CounterMetricFamily if name.endswith("_total") else GaugeMetricFamily)(
            f"ferrule_{name}", text, labels=["gateway", *labels.split()]
        )
        for name, (labels, text) in _METRICS.items()
    }
    for gateway, status in statuses.items():
        for name, labels, value in _samples(status):
            made[name].add_metric([gateway, *labels], float(value))
    return [family for family in made.values() if family.samples]


class _Gateways(Collector):
    """Asks them at each scrape, and says once why one does not answer."""

    def __init__(self, survey: Survey) -> None:
        self._survey, self._lock = survey, threading.Lock()
        self._silent: set[str] = set()

    def collect(self) -> Iterable[Metric]:
        with self._lock:
            statuses = self._survey.of_all()
            errors = {name: each["error"] for name, each in statuses.items() if "error" in each}
            terminal.warn(error for name, error in errors.items() if name not in self._silent)
            self._silent = set(errors)
        return families(statuses)


def run(survey: Survey, listen: str | None) -> None:
    """Prints them once, or serves them until it is interrupted."""
    registry = CollectorRegistry(auto_describe=False)
    registry.register(_Gateways(survey))
    if listen is None:
        sys.stdout.buffer.write(generate_latest(registry))
        return
    with listening.at(listen) as (host, port):
        server, thread = start_http_server(port, host, registry)
    print(f"Serving http://{host}:{server.server_port}/metrics", file=sys.stderr, flush=True)
    while thread.is_alive():
        thread.join(0.5)  # On Windows, Ctrl-C ends no wait that is without a limit.
