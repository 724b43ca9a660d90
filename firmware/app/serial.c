#include "firmware/app/serial.h"

#include "firmware/app/tasks.h"
#include "firmware/drivers/uart.h"
#include "gateway/config/crc32.h"
#include "gateway/manage/text.h"
#include "protocol/secret.h"

#include <stdatomic.h>

enum {
    CHECKSUM_SIZE = 4,
    MESSAGE_MAX = 96, /* with the checksum */
    DRAIN_MS = 5,
};

/* The interrupt handler owns this line until it sets `whole`, and then the service task does. */
static struct {
    uint8_t bytes[MESSAGE_MAX];
    size_t digits;
    bool open;
    atomic_bool whole;
} line;

void frl_serial_take(uint8_t byte)
{
    static const char digits[16] = "0123456789abcdef";
    const char *digit = memchr(digits, byte, sizeof digits);
    if (line.whole) {
        return;
    }
    if (line.open && digit != NULL && line.digits < 2 * sizeof line.bytes) {
        uint8_t *target = &line.bytes[line.digits++ / 2];
        *target = (uint8_t)(*target << 4 | (digit - digits));
    } else if (line.open && (byte == '\n' || byte == '\r')) {
        line.open = false;
        line.whole = true;
        frl_task_wake_from_interrupt(FRL_TASK_SERVICE);
    } else {
        line.open = byte == '>';
        line.digits = 0;
    }
}

static void send(frl_span reply)
{
    uint8_t text[sizeof "<\r\n" + 2 * MESSAGE_MAX];
    frl_writer out = frl_write(text, sizeof text);
    frl_put_text(&out, "<");
    frl_put_hex(&out, reply);
    frl_put_format(&out, "%08x\r\n", (unsigned)frl_crc32(0, reply.data, reply.size));
    while (!frl_uart_write((const char *)text, out.used)) {
        frl_task_alive(FRL_TASK_SERVICE);
        vTaskDelay(pdMS_TO_TICKS(DRAIN_MS));
    }
}

bool frl_serial_serve(frl_manager *manager)
{
    if (!line.whole) {
        return false;
    }
    frl_reader reader = frl_read(line.bytes, line.digits / 2);
    frl_span request = {.size = reader.left > CHECKSUM_SIZE ? reader.left - CHECKSUM_SIZE : 0};
    request.data = frl_take(&reader, request.size);
    uint8_t bytes[MESSAGE_MAX - CHECKSUM_SIZE];
    frl_writer reply = frl_write(bytes, sizeof bytes);
    if (request.size > 0 &&
        frl_take_uint(&reader, CHECKSUM_SIZE) == frl_crc32(0, request.data, request.size)) {
        frl_request_serve_serial(manager, request, &reply);
    } else {
        manager->counters[FRL_COUNTER_MALFORMED]++;
    }
    frl_wipe(line.bytes, sizeof line.bytes);
    line.whole = false;
    if (reply.used > 0) {
        send((frl_span){bytes, reply.used});
    }
    return true;
}
