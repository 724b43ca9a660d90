"""The other libraries that `ferrule bench --peers` runs. firmware/bench/peers/ calls them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Library:
    name: str
    """Its `implementation` in the results, and its folder among the dependencies."""
    title: str
    algorithms: tuple[str, ...]

    def symbol(self, algorithm: str) -> str:
        return f"frl_bench_{self.name}_{algorithm.replace('-', '_')}"


_AEADS = ("aes128-gcm", "chacha20-poly1305")

LIBRARIES = {
    library.name: library
    for library in (
        Library("wolfssl", "wolfSSL", (*_AEADS, "ecdh-p256")),
        Library("mbedtls", "Mbed TLS", (*_AEADS, "ecdh-p256")),
        Library("cryptogams", "CRYPTOGAMS", _AEADS),
    )
}
