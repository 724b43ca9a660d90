/* tuned/p256-field.h for the Cortex-M4 and M7. No function has a branch or a condition.
 *
 * UMAAL low, high, a, b sets high:low to a b + low + high, which cannot overflow. */
#include "protocol/algorithms/thumb2/function.inc"

/* Adds p if `mask` is all ones. */
.macro add_prime mask, x0, x1, x2, x3, x4, x5, x6, x7
    adds    \x0, \x0, \mask
    adcs    \x1, \x1, \mask
    adcs    \x2, \x2, \mask
    adcs    \x3, \x3, #0
    adcs    \x4, \x4, #0
    adcs    \x5, \x5, #0
    adcs    \x6, \x6, \mask, lsr #31
    adc     \x7, \x7, \mask
.endm

/* Of a number below 2p, whose bit 256 is `top`. */
.macro reduce top, x0, x1, x2, x3, x4, x5, x6, x7
    subs    \x0, \x0, #0xFFFFFFFF
    sbcs    \x1, \x1, #0xFFFFFFFF
    sbcs    \x2, \x2, #0xFFFFFFFF
    sbcs    \x3, \x3, #0
    sbcs    \x4, \x4, #0
    sbcs    \x5, \x5, #0
    sbcs    \x6, \x6, #1
    sbcs    \x7, \x7, #0xFFFFFFFF
    sbc     \top, \top, #0
    add_prime \top, \x0, \x1, \x2, \x3, \x4, \x5, \x6, \x7
.endm

/* Leaves [r1] + [r2], or [r1] - [r2], in r3 to r10 and the carry flag. */
.macro combine first, further
    ldm     r1, {r3-r10}
    ldm     r2!, {r1, r12, lr}
    \first  r3, r3, r1
    \further r4, r4, r12
    \further r5, r5, lr
    ldm     r2!, {r1, r12, lr}
    \further r6, r6, r1
    \further r7, r7, r12
    \further r8, r8, lr
    ldm     r2, {r1, r2}
    \further r9, r9, r1
    \further r10, r10, r2
.endm

function frl_p256_add
    push    {r4-r10, lr}
    combine adds, adcs
    mov     r1, #0
    adcs    r1, r1, r1
    reduce  r1, r3, r4, r5, r6, r7, r8, r9, r10
    stm     r0, {r3-r10}
    pop     {r4-r10, pc}
end_function frl_p256_add

function frl_p256_subtract
    push    {r4-r10, lr}
    combine subs, sbcs
    sbcs    r1, r1, r1
    add_prime r1, r3, r4, r5, r6, r7, r8, r9, r10
    stm     r0, {r3-r10}
    pop     {r4-r10, pc}
end_function frl_p256_subtract

/* Adds word `j` of b, times the half of a that is in r8 to r11, to the window w0 to w3. The lowest
 * word leaves for the product on the stack, and `carry` becomes the highest. For the upper half of
 * a, the carry starts as the word that the lower half left there. */
.macro row half, j, w0, w1, w2, w3, carry
    ldr     r0, [r2, #4 * \j]
    .if \half
    ldr     \carry, [sp, #16 + 4 * \j]
    .else
    movs    \carry, #0
    .endif
    umaal   \w0, \carry, r8, r0
    umaal   \w1, \carry, r9, r0
    umaal   \w2, \carry, r10, r0
    umaal   \w3, \carry, r11, r0
    str     \w0, [sp, #16 * \half + 4 * \j]
.endm

.macro half_product half
    ldm     r1!, {r8-r11}
    movs    r3, #0
    movs    r4, #0
    movs    r5, #0
    movs    r6, #0
    row     \half, 0, r3, r4, r5, r6, r7
    row     \half, 1, r4, r5, r6, r7, r3
    row     \half, 2, r5, r6, r7, r3, r4
    row     \half, 3, r6, r7, r3, r4, r5
    row     \half, 4, r7, r3, r4, r5, r6
    row     \half, 5, r3, r4, r5, r6, r7
    row     \half, 6, r4, r5, r6, r7, r3
    row     \half, 7, r5, r6, r7, r3, r4
    str     r6, [sp, #16 * \half + 32]
    str     r7, [sp, #16 * \half + 36]
    str     r3, [sp, #16 * \half + 40]
    str     r4, [sp, #16 * \half + 44]
.endm

/* Montgomery's reduction adds q p to clear each low word q. That adds q three words higher, q six
 * words higher, and q (2^32 - 1) seven words higher. Each of the three has a chain of carries: the
 * flag, r10 and r11. */
.macro column number, word, three_below, six_below, seven_below
    .if \number >= 8
    ldr     \word, [sp, #4 * (\number - 8)]
    .endif
    adcs    \word, \word, \three_below
    .ifnb \six_below
    umaal   \word, r10, \six_below, r8
    .endif
    .ifnb \seven_below
    umaal   \word, r11, \seven_below, r9
    .endif
.endm

function frl_p256_multiply
    push    {r0, r4-r11, lr}
    sub     sp, #64
    half_product 0
    half_product 1

    pop     {r0-r7}
    mov     r8, #1
    mov     r9, #0xFFFFFFFF
    mov     r10, #0
    mov     r11, #0
    adds    r3, r3, r0
    column  4, r4, r1
    column  5, r5, r2
    column  6, r6, r3, r0
    column  7, r7, r4, r1, r0
    column  8, r0, r5, r2, r1
    column  9, r1, r6, r3, r2
    column  10, r2, r7, r4, r3
    column  11, r3, #0, r5, r4
    column  12, r4, #0, r6, r5
    column  13, r5, #0, r7, r6
    column  14, r6, r10, , r7
    column  15, r7, r11
    adc     r8, r9, #1
    reduce  r8, r0, r1, r2, r3, r4, r5, r6, r7

    ldr     r8, [sp, #32]
    add     sp, #36
    stm     r8, {r0-r7}
    pop     {r4-r11, pc}
end_function frl_p256_multiply
