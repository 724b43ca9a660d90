"""Serves the page. The browser fetches its live part again and again, which is rendered here, so
that all text is escaped in one place."""

import ipaddress
import logging
import socket
import sys
import time
from collections.abc import Callable
from pathlib import Path
from urllib.parse import urlsplit

import flask
from waitress.server import create_server

from ferrule.dashboard import drawing, view
from ferrule.dashboard.watcher import SAMPLE_SECONDS, SAMPLES, Snapshot, Watcher
from ferrule.manage import listening, log, status_view
from ferrule.manage.target import Access
from ferrule.report import templates

_ROWS_MAX = 40
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "connect-src 'self'; img-src data:; form-action 'none'; base-uri 'none'; "
    "frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}


def run(folder: Path, listen: str, access: Access) -> None:
    """Until it is interrupted."""
    watcher = Watcher(folder, access)
    with listening.at(listen) as (host, port):
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server((str(address[0]), port), family=family)
    with listener, watcher:
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        site = folder.resolve().name
        app = create_app(site, watcher.snapshot, host, str(address[0]))
        server = create_server(app, sockets=[listener], max_request_body_size=1)
        shown = f"[{host}]" if ":" in host else host
        print(f"Serving http://{shown}:{listener.getsockname()[1]}/", file=sys.stderr, flush=True)
        server.run()


def create_app(site: str, snapshot: Callable[[], Snapshot], host: str, address: str) -> flask.Flask:
    """`host` is as --listen gave it, and `address` is what that stands for."""
    app = flask.Flask(__name__, static_folder=None)
    pages = templates.environment("ferrule.dashboard")
    pages.filters.update(span=status_view.span, gap=status_view.gap, time=log.local_time)

    def render(name: str) -> str:
        taken = snapshot()
        seen = view.of(taken)
        wanted = flask.request.args.get("only", "").strip().casefold()

        def has(*texts: object) -> bool:
            return any(wanted in str(text).casefold() for text in texts if text is not None)

        return pages.get_template(name).render(
            site=site,
            view=seen,
            drawing=drawing.of(seen),
            labels=taken.labels,
            notes=[each for each in seen.notes if has(each.gateway, each.text)],
            links=[each for each in seen.links if has(*each.ends)],
            refusals=[each for each in seen.refusals if has(each[0], *each[1].values())],
            events=[each for each in seen.events if has(each["gateway"], each["text"])],
            now=time.strftime("%H:%M:%S"),
            rows_max=_ROWS_MAX,
            width=drawing.WIDTH,
            samples=SAMPLES,
            minutes=SAMPLES * SAMPLE_SECONDS // 60,
        )

    @app.before_request
    def refuse_foreign_host() -> flask.Response | None:
        if _is_ours(flask.request.headers.get("Host", ""), host, address):
            return None
        text = "The dashboard does not go by this name. Use its address.\n"
        return flask.Response(text, 403, mimetype="text/plain")

    @app.after_request
    def harden(response: flask.Response) -> flask.Response:
        response.headers.update(_HEADERS)
        return response

    def serve_file(name: str, kind: str) -> None:
        text = pages.get_template(name).render()
        app.add_url_rule(f"/{name}", name, lambda: flask.Response(text, mimetype=kind))

    app.add_url_rule("/", "page", lambda: render("page.html.j2"))
    app.add_url_rule("/live", "live", lambda: render("live.html.j2"))
    serve_file("dashboard.css", "text/css")
    serve_file("dashboard.js", "text/javascript")
    return app


def _is_ours(header: str, host: str, address: str) -> bool:
    """A page on the web can point a name of its own at this machine, and then read ours."""
    bound = ipaddress.ip_address(address)
    names = {host.lower(), address}
    if bound.is_loopback or bound.is_unspecified:
        names |= {"localhost", "127.0.0.1", "::1"}
    if not bound.is_loopback:
        names.add(socket.gethostname().lower())
    try:
        name = urlsplit(f"//{header}").hostname or ""
        return name in names or (bound.is_unspecified and bool(ipaddress.ip_address(name)))
    except ValueError:
        return False
