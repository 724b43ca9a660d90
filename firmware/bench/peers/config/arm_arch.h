/* For the CRYPTOGAMS assembly, in place of OpenSSL's header, which takes every ARMv7 to be able to
 * run NEON. This keeps the unaligned loads of ARMv7 and leaves out the rest. */
#define __ARM_ARCH__ 7
#define __ARM_MAX_ARCH__ 0
