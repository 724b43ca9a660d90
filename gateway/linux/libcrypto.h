/* AES-GCM, AES-GMAC and ChaCha20-Poly1305 by OpenSSL 3's libcrypto, which has the assembly for each
 * processor. The library is loaded at the first use of one of these, which must come before the
 * process is confined: the self-test is that use. Without it they run the engine's own code.
 *
 * Only one thread at a time may seal or open. Nothing is allocated for a key or for a frame. */
#ifndef FRL_LINUX_LIBCRYPTO_H
#define FRL_LINUX_LIBCRYPTO_H

#include "protocol/suite.h"

extern const frl_mode frl_mode_libcrypto_gcm;
extern const frl_mode frl_mode_libcrypto_gmac;
extern const frl_mode frl_mode_libcrypto_chacha20_poly1305;

bool libcrypto_in_use(void);

/* The library keeps the AES keys that last sealed and opened, even if their contexts have been
 * wiped. This wipes its copies. It is for the thread that seals and opens. */
void libcrypto_forget(void);

#endif
