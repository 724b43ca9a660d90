/* Known-answer tests of everything that this build links. */
#ifndef FRL_SELF_TEST_H
#define FRL_SELF_TEST_H

#include "protocol/base.h"

/* Tests the handshake's algorithms and each of frl_suites[], back ends included. Returns NULL, or
 * the name of the first that failed. It costs one ECDH, calls malloc(), and must not
 * run while a gateway uses the same back ends. */
FRL_MUST_CHECK const char *frl_self_test(void);

#endif
