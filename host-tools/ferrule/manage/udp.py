"""An administrator's session with a gateway over UDP."""

import contextlib
import copy
import hmac
import secrets
import socket
import struct
import threading
import time
from collections.abc import Iterator, Sequence

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from ferrule.config import keys
from ferrule.manage.channel import REPEATABLE, Channel, NoAnswer
from ferrule.wire.base import EXPERIMENTAL, Drop, hkdf
from ferrule.wire.gate import CHALLENGE, HELLO, INIT, NONCE_SIZE, RESPONSE, VERSION
from ferrule.wire.noise import Noise, dh

PORT = 34997

_REQUEST, _REPLY = 5, 6
_HEAD_SIZE = 16
_MAC_SIZE = 16
_REPEAT_SECONDS = 0.25
_STALE_SECONDS = 1.5  # without a reply for so long, the gateway may have forgotten the session
_SESSION_HEAD = struct.Struct(">4sI")
_TIME_OF_DAY = struct.Struct(">IH")  # by which a board without an ntp server dates its events


class Credentials:
    """An administrator's key, and a key that the gateway may have."""

    def __init__(self, admin_key: keys.PrivateKey, gateway_key: bytes) -> None:
        self.admin_key, self.gateway_key = admin_key, gateway_key
        own, secret = keys.public_bytes(admin_key), dh(admin_key, gateway_key)
        self._ids = gateway_key[1:7], own[1:7]
        self._send_key = hkdf(b"", secret, 32, b"ferrule1 admin gate" + own + gateway_key)
        self._receive_key = hkdf(b"", secret, 32, b"ferrule1 admin gate" + gateway_key + own)

    def head(self, kind: int) -> bytes:
        receiver, sender = self._ids if kind in (HELLO, INIT, _REQUEST) else self._ids[::-1]
        return receiver + sender + EXPERIMENTAL + bytes([VERSION, kind])

    def seal(self, kind: int, body: bytes) -> bytes:
        message = self.head(kind) + len(body).to_bytes(2) + body
        return message + hmac.digest(self._send_key, message, "sha256")[:_MAC_SIZE]

    def open(self, kind: int, nonce: bytes, datagram: bytes) -> bytes | None:
        """What follows the nonce, if it is a message of that kind which echoes it."""
        message, mac = datagram[:-_MAC_SIZE], datagram[-_MAC_SIZE:]
        body = message[_HEAD_SIZE + 2 :]
        expected = hmac.digest(self._receive_key, message, "sha256")[:_MAC_SIZE]
        fits = message.startswith(self.head(kind)) and body.startswith(nonce)
        return body[NONCE_SIZE:] if fits and hmac.compare_digest(mac, expected) else None


class Session:
    """The keys and counters of one handshake."""

    def __init__(self, credentials: Credentials, noise: Noise) -> None:
        self.credentials = credentials
        self._id = noise.hash[:4]
        self._sending, self._receiving = map(AESGCM, noise.split())
        self._counter = 0

    def seal(self, number: int, request: bytes) -> bytes:
        """A repeat is sealed anew, which is how the gateway tells it from a replay."""
        self._counter += 1
        head = self.credentials.head(_REQUEST) + _SESSION_HEAD.pack(self._id, self._counter)
        nonce = self._counter.to_bytes(12)
        return head + self._sending.encrypt(nonce, number.to_bytes(4) + request, head)

    def open(self, number: int, datagram: bytes) -> bytes | None:
        size = _HEAD_SIZE + _SESSION_HEAD.size
        head = datagram[:size]
        if len(head) < size or not head.startswith(self.credentials.head(_REPLY) + self._id):
            return None
        try:
            clear = self._receiving.decrypt(bytes(8) + head[-4:], datagram[size:], head)
        except InvalidTag:
            return None
        return clear[4:] if clear[:4] == number.to_bytes(4) else None


class Opening:
    """A handshake. `message` is what to send until something changes it."""

    def __init__(self, credentials: Credentials) -> None:
        self._credentials = credentials
        self._nonce = secrets.token_bytes(NONCE_SIZE)
        self._noise: Noise | None = None
        self.message = credentials.seal(HELLO, self._nonce)

    def take(self, datagram: bytes) -> Session | None:
        credentials = self._credentials
        if nonce := credentials.open(CHALLENGE, self._nonce, datagram):
            self._nonce = nonce
            prologue = b"ferrule1 admin" + nonce
            self._noise = Noise(
                True, credentials.admin_key, credentials.gateway_key, bytes(32), prologue
            )
            now = _TIME_OF_DAY.pack(*divmod(int(time.time() * 1000), 1000))
            self.message = credentials.seal(INIT, nonce + self._noise.write(now))
        elif self._noise and (second := credentials.open(RESPONSE, self._nonce, datagram)):
            noise = copy.copy(self._noise)
            with contextlib.suppress(Drop):
                noise.read(second)
                return Session(credentials, noise)
        return None


class Udp(Channel):
    """It opens a session when it needs one, with whichever credentials the gateway takes."""

    def __init__(
        self, name: str, host: str, credentials: Sequence[Credentials], timeout: float
    ) -> None:
        super().__init__(name)
        self.host, self._credentials, self._timeout = host, credentials, timeout
        self._socket: socket.socket | None = None
        self._session: Session | None = None
        self._number = 0
        self._trouble = ""

    @property
    def gateway_key(self) -> bytes | None:
        """The one that it has answered with."""
        return self._session.credentials.gateway_key if self._session else None

    @property
    def admin_key(self) -> bytes | None:
        """The public one that it has answered to."""
        return keys.public_bytes(self._session.credentials.admin_key) if self._session else None

    def close(self) -> None:
        if self._socket:
            self._socket.close()
        self._socket = self._session = None

    def exchange(self, request: bytes) -> bytes:
        deadline = time.monotonic() + self._timeout
        self._number += 1
        # In a new session the gateway could not know that it has done the request before.
        repeatable = request[0] in REPEATABLE
        while time.monotonic() < deadline:
            session = self._session = self._session or self._open(deadline)
            until = min(deadline, time.monotonic() + _STALE_SECONDS) if repeatable else deadline
            while session and time.monotonic() < until:
                self._send(session.seal(self._number, request), deadline)
                for datagram in self._receive(until):
                    if (reply := session.open(self._number, datagram)) is not None:
                        return reply
            self._session = None
        self.close()
        raise NoAnswer(
            f"no answer from {self.name} at {self.host} in {self._timeout:g} s{self._trouble}: it "
            f"is off or cut off, UDP port {PORT} is blocked, or it does not know this key; if its "
            "address has changed in the file, give the one that it still has with --host"
        )

    def _open(self, deadline: float) -> Session | None:
        """All but the likeliest credentials wait a little, since the wrong ones are logged."""
        openings = [Opening(each) for each in self._credentials]
        others_from = time.monotonic() + 2 * _REPEAT_SECONDS
        while time.monotonic() < deadline:
            for opening in openings if time.monotonic() > others_from else openings[:1]:
                self._send(opening.message, deadline)
            for datagram in self._receive(deadline):
                for opening in openings:
                    before = opening.message
                    if session := opening.take(datagram):
                        return session
                    if opening.message != before:
                        self._send(opening.message, deadline)
        return None

    def _send(self, datagram: bytes, deadline: float) -> None:
        try:
            if not self._socket:
                self._socket = _connect(_resolve(self.host, deadline))
            self._socket.send(datagram)
        except OSError as error:
            self._note(error)

    def _receive(self, deadline: float) -> Iterator[bytes]:
        """What arrives until it is time to repeat."""
        until = min(deadline, time.monotonic() + _REPEAT_SECONDS)
        while (left := until - time.monotonic()) > 0:
            if not self._socket:
                time.sleep(left)
                return
            try:
                self._socket.settimeout(left)
                yield self._socket.recv(2048)
            except TimeoutError:
                return
            except OSError as error:  # from ICMP, which anyone can send
                self._note(error)

    def _note(self, error: OSError) -> None:
        # Windows speaks of a connection that was "forcibly closed".
        closed = isinstance(error, ConnectionError)
        reason = "connection refused" if closed else (error.strerror or str(error)).lower()
        self._trouble = f" ({reason})"


def _connect(address: str) -> socket.socket:
    client = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    try:
        client.connect((address, PORT))
    except OSError:
        client.close()
        raise
    return client


def _resolve(host: str, deadline: float) -> str:
    """On a thread, because the resolver's own timeouts are longer than ours."""
    results: list[str | OSError] = []

    def look_up() -> None:
        try:
            results.append(socket.gethostbyname(host))
        except (OSError, UnicodeError):
            results.append(OSError("that name is unknown"))

    thread = threading.Thread(target=look_up, daemon=True)
    thread.start()
    thread.join(max(deadline - time.monotonic(), 0))
    result = results[0] if results else OSError("that name could not be looked up")
    if isinstance(result, OSError):
        raise result
    return result
