/* A gateway takes the input's datagrams and requests: from strangers, under the keys of the gate,
 * inside either role's session, and on the serial port. */
#include "tests/fuzz/fuzz.h"
#include "tests/support/c/admin.h"

enum {
    RAW,
    GATED,
    AS_READER,
    AS_ADMIN,
    ON_SERIAL,
    WAIT,
    KINDS,
    STEPS_MAX = 8,
};

static managed m;
static admin admins[2];

/* Most inputs leave the flash and the engine alone, and copying those is slow. */
static struct {
    test_flash flash;
    frl_manager manager;
    uint8_t engine[sizeof m.arena];
    admin admins[2];
    frl_time now;
} saved;

static void restore(void)
{
    if (m.flash.operations != saved.flash.operations) {
        flash_copy(&m.flash, &saved.flash);
    }
    if (m.manager.generation != saved.manager.generation || m.restarts != 1 ||
        m.manager.log.next != saved.manager.log.next) {
        memcpy(m.arena, saved.engine, sizeof m.arena);
    }
    m.manager = saved.manager;
    memcpy(admins, saved.admins, sizeof admins);
    m.now = saved.now;
    m.seed = 0;
    m.restarts = 1;
}

static void put_step(frl_writer *input, uint32_t kind, const void *bytes, size_t size)
{
    frl_put_uint(input, kind, 1);
    fuzz_put_bytes(input, bytes, size);
}

static void seed_change(frl_writer *input)
{
    test_config config;
    plan_config(&config, (config_plan){.without_reader = true});
    uint8_t bytes[FRL_REQUEST_MAX];
    frl_writer request = frl_write(bytes, sizeof bytes);
    frl_put_uint(&request, FRL_REQUEST_BEGIN, 1);
    frl_put(&request, m.manager.digest, FRL_DIGEST_SIZE);
    frl_put_uint(&request, (uint32_t)config.size, 4);
    frl_put_uint(&request, 0, 1);
    put_step(input, AS_ADMIN, bytes, request.used);
    request = frl_write(bytes, sizeof bytes);
    frl_put_uint(&request, FRL_REQUEST_WRITE, 1);
    frl_put_uint(&request, 0, 4);
    frl_put(&request, config.bytes, config.size);
    for (int i = 0; i < 3; i++) { /* until the flash is erased */
        put_step(input, AS_ADMIN, bytes, request.used);
    }
    bytes[0] = FRL_REQUEST_APPLY;
    frl_digest((frl_span){config.bytes, config.size}, &bytes[1]);
    bytes[1 + FRL_DIGEST_SIZE] = 0;
    bytes[2 + FRL_DIGEST_SIZE] = 1;
    put_step(input, AS_ADMIN, bytes, 3 + FRL_DIGEST_SIZE);
    put_step(input, WAIT, bytes, 0);
}

void fuzz_setup(void)
{
    managed_enroll(&m, (config_plan){.peers = 1 << 1 | 1 << 2});
    REQUIRE(admin_connect(&admins[0], &m, READER) && admin_connect(&admins[1], &m, ADMIN));
    REQUIRE(admin_send(&m, &admins[1].hello).size > 0);
    flash_copy(&saved.flash, &m.flash);
    saved.manager = m.manager;
    memcpy(saved.engine, m.arena, sizeof m.arena);
    memcpy(saved.admins, admins, sizeof admins);
    saved.now = m.now;

    uint8_t bytes[2048];
    frl_writer input = frl_write(bytes, sizeof bytes);
    put_step(&input, RAW, admins[1].hello.bytes, admins[1].hello.size);
    put_step(&input, GATED, &admins[1].init.bytes[34], FRL_NOISE_OVERHEAD);
    fuzz_seed(&input);
    for (int kind = FRL_REQUEST_STATUS; kind <= FRL_REQUEST_REBOOT; kind++) {
        input = frl_write(bytes, sizeof bytes);
        put_step(&input, AS_ADMIN, (uint8_t[]){(uint8_t)kind, 0, 0, 0, 0},
                 kind <= FRL_REQUEST_READ ? 5 : 1);
        fuzz_seed(&input);
    }
    input = frl_write(bytes, sizeof bytes);
    put_step(&input, AS_ADMIN, (uint8_t[]){FRL_REQUEST_OPEN, 0, 0, 0, 9, 'r'}, 6);
    fuzz_seed(&input);
    input = frl_write(bytes, sizeof bytes);
    seed_change(&input);
    fuzz_seed(&input);
}

static void step(uint32_t kind, frl_span bytes)
{
    datagram sent = {.size = frl_earlier(bytes.size, sizeof sent.bytes)};
    const frl_span request = {bytes.data, frl_earlier(bytes.size, FRL_REQUEST_MAX + 8)};
    if (kind == RAW) {
        frl_put(&(frl_writer){.start = sent.bytes, .capacity = sent.size}, bytes.data, sent.size);
        REQUIRE(admin_send(&m, &sent).size <= FRL_DATAGRAM_MAX);
    } else if (kind == GATED) {
        sent =
            admin_gate(&admins[1], FRL_GATE_INIT, saved.manager.sessions.admins[1].nonce, request);
        (void)admin_send(&m, &sent);
    } else if (kind == ON_SERIAL) {
        frl_writer reply = frl_write(sent.bytes, FRL_REQUEST_MAX);
        frl_request_serve_serial(&m.manager, request, &reply);
        REQUIRE(sent.bytes[0] != FRL_REPLY_DONE); /* as this gateway has no loader */
    } else if (kind == WAIT) {
        managed_run(&m, FRL_SECOND);
    } else {
        (void)admin_ask(&admins[kind == AS_ADMIN], &m, request);
    }
}

void fuzz_one(frl_reader *input)
{
    restore();
    bool privileged = false;
    for (size_t i = 0; i < STEPS_MAX && input->left > 0; i++) {
        const uint32_t kind = frl_take_uint(input, 1) % KINDS;
        privileged |= kind == AS_ADMIN;
        step(kind, fuzz_take_bytes(input));
    }
    REQUIRE(m.manager.generation > 0);
    REQUIRE(privileged || (m.flash.operations == saved.flash.operations && m.restarts == 1 &&
                           m.manager.generation == saved.manager.generation &&
                           m.manager.restart_at == FRL_NEVER));
}
