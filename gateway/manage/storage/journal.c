#include "gateway/manage/storage/journal.h"

#include "gateway/config/crc32.h"

enum {
    WORD = FRL_FLASH_WORD,
    SECTOR_MAGIC = 0x46524C4A, /* FRLJ */
    LINE_MAGIC = 0x46524C45,   /* FRLE */
    VERSION = 1,
    HEAD_SIZE = 14, /* magic, checksum, run and size */
    CHECKED_FROM = 8,
    RECORD_MAX = HEAD_SIZE + FRL_JOURNAL_LINE_MAX,
    /* Room for the lines of a change, during which no sector may be erased. */
    RESERVE = 12 * RECORD_MAX,
    /* A word that was programmed in vain may look blank, so only this many in a row are the end. */
    ATTEMPTS = 3,
    BLANKS_AT_END = ATTEMPTS + 1,
};

_Static_assert(RECORD_MAX % WORD == 0, "a record is whole words");

typedef struct {
    uint32_t checksum;
    uint32_t run;
    size_t size; /* of the record in flash */
    frl_span content;
} record;

static size_t in_words(size_t size)
{
    return (size + WORD - 1) / WORD * WORD;
}

/* From the first word alone. Without the magic the size is 0. `room` is what is left of the sector.
 * A sector's header is a record too. */
static record read_head(const frl_flash *flash, const uint8_t *word, size_t room, uint32_t magic)
{
    if (!flash->intact(flash->context, word)) {
        return (record){0};
    }
    frl_reader head = frl_read(word, HEAD_SIZE);
    const bool is_ours = frl_take_uint(&head, 4) == magic;
    const uint32_t checksum = frl_take_uint(&head, 4);
    const uint32_t run = frl_take_uint(&head, 4);
    const size_t size = HEAD_SIZE + frl_take_uint(&head, 2);
    if (!is_ours || size > RECORD_MAX || size > room) {
        return (record){0};
    }
    return (record){checksum, run, in_words(size), {&word[HEAD_SIZE], size - HEAD_SIZE}};
}

/* All zeros unless it is whole. */
static record read_record(const frl_flash *flash, const uint8_t *word, size_t room, uint32_t magic)
{
    const record found = read_head(flash, word, room, magic);
    const size_t checked = HEAD_SIZE - CHECKED_FROM + found.content.size;
    const bool is_whole = found.size > 0 && frl_flash_is_intact(flash, word, found.size) &&
                          found.checksum == frl_crc32(0, &word[CHECKED_FROM], checked);
    return is_whole ? found : (record){0};
}

/* 0 unless the sector has a header. */
static uint32_t sequence_of(frl_journal *journal, unsigned index)
{
    const record header =
        read_record(&journal->flash, journal->flash.sectors[index], WORD, SECTOR_MAGIC);
    frl_reader content = frl_read(header.content.data, header.content.size);
    if (frl_take_uint(&content, 2) != VERSION) {
        return 0;
    }
    journal->run = header.run > journal->run ? header.run : journal->run;
    return frl_take_uint(&content, 4);
}

static void find_end(frl_journal *journal)
{
    const frl_flash *flash = &journal->flash;
    journal->end = WORD;
    for (size_t offset = WORD;
         offset < flash->sector_size && offset < journal->end + (size_t)BLANKS_AT_END * WORD;) {
        const uint8_t *word = &flash->sectors[journal->active][offset];
        const record line = read_head(flash, word, flash->sector_size - offset, LINE_MAGIC);
        offset += line.size > 0 ? line.size : WORD;
        journal->end = line.size == 0 && frl_flash_is_blank(flash, word) ? journal->end : offset;
    }
}

static record previous_record(const frl_journal *journal, size_t *cursor)
{
    const frl_flash *flash = &journal->flash;
    const size_t newer = journal->sequence != 0 ? journal->end / WORD : 0;
    const size_t older = journal->has_older ? flash->sector_size / WORD : 0;
    while (*cursor < newer + older) {
        const bool is_older = *cursor >= newer;
        const size_t offset = ((is_older ? newer + older : newer) - ++*cursor) * WORD;
        const uint8_t *word = &flash->sectors[journal->active ^ is_older][offset];
        const record line = read_record(flash, word, flash->sector_size - offset, LINE_MAGIC);
        if (line.content.data) {
            return line;
        }
    }
    return (record){0};
}

void frl_journal_open(frl_journal *journal, const frl_flash *flash)
{
    *journal = (frl_journal){.flash = *flash};
    const uint32_t sequences[] = {sequence_of(journal, 0), sequence_of(journal, 1)};
    journal->active = sequences[1] >= sequences[0];
    journal->sequence = sequences[journal->active];
    journal->has_older = sequences[1 - journal->active] != 0;
    journal->end = flash->sector_size;
    if (journal->sequence != 0) {
        find_end(journal);
    }
    const record newest = previous_record(journal, &(size_t){0});
    journal->run = 1 + (newest.run > journal->run ? newest.run : journal->run);
}

/* Moves `end` on as find_end() would, also after a failure. */
static bool write_record(frl_journal *journal, uint32_t magic, frl_span content)
{
    const frl_flash *flash = &journal->flash;
    uint8_t bytes[RECORD_MAX] = {0};
    frl_writer checked = frl_write(&bytes[CHECKED_FROM], sizeof bytes - CHECKED_FROM);
    frl_put_uint(&checked, journal->run, 4);
    frl_put_uint(&checked, (uint32_t)content.size, 2);
    frl_put(&checked, content.data, content.size);
    frl_writer head = frl_write(bytes, CHECKED_FROM);
    frl_put_uint(&head, magic, 4);
    frl_put_uint(&head, frl_crc32(0, checked.start, checked.used), 4);

    const uint8_t *start = &flash->sectors[journal->active][journal->end];
    const size_t size = in_words(CHECKED_FROM + checked.used);
    size_t done = 0;
    while (done < size && frl_flash_is_blank(flash, &start[done]) &&
           frl_flash_write(flash, &start[done], &bytes[done])) {
        done += WORD;
    }
    journal->end += done > 0 ? size : WORD;
    const size_t changed = magic == SECTOR_MAGIC ? flash->sector_size : size;
    return done == size &&
           (!flash->keep || flash->keep(flash->context, (frl_span){start, changed}));
}

static void begin_sector(frl_journal *journal)
{
    uint8_t bytes[6];
    frl_writer content = frl_write(bytes, sizeof bytes);
    frl_put_uint(&content, VERSION, 2);
    frl_put_uint(&content, journal->sequence + 1, 4);
    const frl_journal before = *journal;
    journal->active = 1 - journal->active;
    journal->end = 0;
    if (write_record(journal, SECTOR_MAGIC, (frl_span){bytes, sizeof bytes})) {
        journal->has_older = journal->sequence++ != 0;
    } else {
        *journal = before;
        journal->failures++;
    }
}

bool frl_journal_has_failed(const frl_journal *journal)
{
    return journal->failures > 2 * ATTEMPTS;
}

bool frl_journal_is_ready(frl_journal *journal, bool may_erase)
{
    const frl_flash *flash = &journal->flash;
    if (!flash->sectors[0] || frl_journal_has_failed(journal) || flash->busy(flash->context)) {
        return false;
    }
    const uint8_t *other = flash->sectors[1 - journal->active];
    /* A new chip's first start does not wait for an erase. */
    const bool is_new = journal->sequence == 0 && journal->failures == 0;
    if (journal->erasing || (is_new && frl_flash_is_blank(flash, other))) {
        journal->erasing = false;
        begin_sector(journal);
    }
    if (may_erase && journal->end + RESERVE > flash->sector_size) {
        journal->erasing = true;
        journal->has_older = false;
        flash->erase(flash->context, flash->sectors[1 - journal->active]);
        return false;
    }
    return journal->end + RECORD_MAX <= flash->sector_size;
}

bool frl_journal_append(frl_journal *journal, frl_span line)
{
    if (write_record(journal, LINE_MAGIC, line)) {
        journal->failures = 0;
        return true;
    }
    if (++journal->failures == ATTEMPTS) {
        journal->end = journal->flash.sector_size; /* the other sector may do better */
    }
    return false;
}

frl_span frl_journal_previous(const frl_journal *journal, size_t *cursor)
{
    return previous_record(journal, cursor).content;
}
