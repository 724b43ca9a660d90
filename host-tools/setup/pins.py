"""Everything that goes into .deps, by folder. docs/building.md lists the same with licences."""

from ferrule.fetch import renode
from ferrule.fetch.store import Pin
from setup import fixes, metapac
from setup.debian import DebianSource, OwnSource
from setup.registries import Crate, NpmPackage

PINS: dict[str, Pin] = {
    "freertos": Crate(
        "freertos-next",
        "0.12.0",
        "b7824fb42660c16e1b3b573eef99c2fe5c5cba6294a631c309084635f6bfcbb0",
        folder="FreeRTOS-Kernel",
    ),
    "lwip": DebianSource(
        "lwip",
        "83729c274c499d3348e9fbbe043a3113f3fa8953e7efddc7c21c7fcbb1f2b7b1",
        otherwise=OwnSource(("2.2.0", "2.2.1")),
    ),
    "libtomcrypt": DebianSource(
        "libtomcrypt",
        "fec310cb440232e9a75da7ef1b2350e6d29e7808a8f6ff2f4158ae2ec0ff3670",
        otherwise=OwnSource(("1.18.2",), mend=fixes.constant_ladder),
    ),
    "libtommath": DebianSource(
        "libtommath",
        "6d099e93ff00fa9b18346f4bcd97dcc48c3e91286f7e16c4ac5515a7171c3149",
        otherwise=OwnSource(("1.2.1", "1.3.0")),
    ),
    "cmsis": NpmPackage(
        "@xpack-3rd-party/arm-cmsis-core",
        "5.4.0-6",
        "5244fb6e6c357ff3521bedc806c488c168fc5ee947a1e9861386a888247bc2dc",
    ),
    "stm32-metapac": Crate(
        "stm32-metapac",
        "21.0.0",
        "e74b78632cea498cfb28386a29f8bfae7476d6570a78733eb5fecbee66c2f4ce",
        trim=metapac.trim,
    ),
    "ascon-aead": Crate(
        "ascon-aead", "0.6.0", "6cba922132fed390c20be89a16fa713999c46b2ce84ac4b0ecee0f3586a39d88"
    ),
    "wolfssl": DebianSource(
        "wolfssl", "0f2ed82e345b833242705bbc4b08a2a2037a33f7bf9c610efae6464f6b10e305"
    ),
    "mbedtls": DebianSource(
        "mbedtls", "8fb65fae8dcae5840f793c0a334860a411f884cc537ea290ce1c52bb64ca007a"
    ),
    "cryptogams": DebianSource(
        "openssl", "809c73022dfbda5dc7c6c6908cb838d59cbbace61c02f4e6b5cbf0b3c456ca03"
    ),
    "renode": renode.PIN,
}
