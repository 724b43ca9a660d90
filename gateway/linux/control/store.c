#include "gateway/linux/control/store.h"

#include "gateway/linux/control/stream.h"
#include "gateway/linux/log.h"

#include <unistd.h>

vault store_make(void)
{
    const vault sectors = vault_make((size_t)2 * STORE_SECTOR_SIZE);
    if (sectors.bytes) {
        memset(sectors.bytes, 0xFF, sectors.size);
    }
    return sectors;
}

static bool intact(void *channel, const uint8_t *word)
{
    (void)channel;
    (void)word;
    return true;
}

static void erase(void *channel, const uint8_t *sector)
{
    (void)channel;
    memset((uint8_t *)sector, 0xFF, STORE_SECTOR_SIZE);
}

static bool busy(void *channel)
{
    (void)channel;
    return false;
}

static void program(void *channel, const uint8_t *word, const uint8_t data[FRL_FLASH_WORD])
{
    (void)channel;
    memcpy((uint8_t *)word, data, FRL_FLASH_WORD);
}

static bool keep(void *channel, frl_span slot)
{
    const int fd = *(const int *)channel;
    uint8_t head[4];
    uint8_t problem[LOG_LINE_MAX];
    if (!stream_send(fd, slot) || !stream_receive(fd, head, sizeof head)) {
        return false;
    }
    frl_reader reader = frl_read(head, sizeof head);
    const size_t size = frl_take_uint(&reader, sizeof head);
    if (size > 0 && size <= sizeof problem && stream_receive(fd, problem, size)) {
        (void)log_failure("%.*s", (int)size, (const char *)problem);
    }
    return size == 0;
}

static frl_flash memory_as_flash(const uint8_t *bytes,
                                 bool (*keeper)(void *context, frl_span bytes), void *context)
{
    return (frl_flash){
        .sectors = {bytes, &bytes[STORE_SECTOR_SIZE]},
        .sector_size = STORE_SECTOR_SIZE,
        .context = context,
        .intact = intact,
        .erase = erase,
        .busy = busy,
        .program = program,
        .keep = keeper,
    };
}

frl_flash store_flash(const vault *sectors, int *channel)
{
    return memory_as_flash(sectors->bytes, keep, channel);
}

static bool write_through(void *context, frl_span bytes)
{
    const journal_file *journal = context;
    return journal->fd < 0 || (pwrite(journal->fd, bytes.data, bytes.size,
                                      bytes.data - journal->bytes) == (ssize_t)bytes.size &&
                               fdatasync(journal->fd) == 0);
}

void store_open_journal(journal_file *journal, int fd)
{
    const ssize_t size = fd < 0 ? 0 : pread(fd, journal->bytes, sizeof journal->bytes, 0);
    const size_t known = size > 0 ? (size_t)size : 0;
    memset(&journal->bytes[known], 0xFF, sizeof journal->bytes - known);
    journal->fd = fd;
    journal->flash = memory_as_flash(journal->bytes, write_through, journal);
}
