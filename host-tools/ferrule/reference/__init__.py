"""A second implementation of docs/protocol.md, written from that page and not from the C code.

Tests run it against the engine. It does no I/O, serves one peer, does not limit the gate's rate and
is not constant-time, so it must not protect real traffic. Only `noise`, which is all
calls to `cryptography`, also serves the management commands. Times are microseconds.

    endpoint    a gateway: keys in use, heartbeats, when to open a handshake
    handshake   the gate's state machine
    gate, noise, offer      the handshake's messages, from the outside in
    session     one handshake's keys, and the checks of a frame under them
    frames, tunnel, guards  the secured frame, its tunnel form, the window and the anchors
    ciphers, twofish        the suites
"""
