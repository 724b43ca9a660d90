#include "gateway/manage/storage/slots.h"

#include "gateway/config/crc32.h"
#include "protocol/secret.h"

enum {
    WORD = FRL_FLASH_WORD,
    SLOT_MAGIC = 0x46524C53,       /* FRLS */
    BAR_MAGIC = 0x46524C58,        /* FRLX */
    CONVERSION_MAGIC = 0x46524C50, /* FRLP */
    PSK_MAGIC = 0x46524C4B,        /* FRLK */
    PSK_HALF = FRL_PSK_SIZE / 2,
    VERSION = 1,
    HEADER_SIZE = 16,
    CONFIG_OFFSET = HEADER_SIZE + FRL_PRIVATE_KEY_SIZE,
    CHECKSUM_SIZE = 4,
    NOTE_BITS_SIZE = WORD - 4 - 1 - CHECKSUM_SIZE,
    NOTE_ATTEMPTS = 3,
};

_Static_assert(FRL_SLOT_OVERHEAD == CONFIG_OFFSET + CHECKSUM_SIZE, "all but the configuration");

typedef struct {
    frl_slot_state state;
    uint32_t sequence;
    size_t config_size;
} survey;

static size_t slot_size(size_t config_size)
{
    return (FRL_SLOT_OVERHEAD + config_size + WORD - 1) / WORD * WORD;
}

static bool checksum_follows(const uint8_t *bytes, size_t size)
{
    frl_reader stored = frl_read(&bytes[size], CHECKSUM_SIZE);
    return frl_take_uint(&stored, CHECKSUM_SIZE) == frl_crc32(0, bytes, size);
}

static bool is_whole(const frl_flash *flash, const uint8_t *sector, size_t config_size)
{
    return frl_flash_is_intact(flash, sector, slot_size(config_size)) &&
           checksum_follows(sector, CONFIG_OFFSET + config_size);
}

static survey examine(const frl_flash *flash, const uint8_t *sector)
{
    survey slot = {.state = FRL_SLOT_DAMAGED};
    if (!flash->intact(flash->context, sector)) {
        return slot;
    }
    frl_reader header = frl_read(sector, HEADER_SIZE);
    const bool ours = frl_take_uint(&header, 4) == SLOT_MAGIC;
    const uint32_t version = frl_take_uint(&header, 2);
    const uint32_t zero = frl_take_uint(&header, 2);
    const uint32_t sequence = frl_take_uint(&header, 4);
    const size_t size = frl_take_uint(&header, 4);
    if (frl_flash_looks_blank(sector, HEADER_SIZE)) {
        slot.state = FRL_SLOT_BLANK;
    } else if (ours && version > VERSION) {
        slot.state = FRL_SLOT_NEWER;
    } else if (ours && version == VERSION && zero == 0 &&
               size <= flash->sector_size - FRL_SLOT_OVERHEAD && is_whole(flash, sector, size)) {
        slot = (survey){FRL_SLOT_VALID, sequence, size};
    }
    return slot;
}

static size_t notes_end(const frl_slots *slots)
{
    const size_t end = slot_size(slots->config_size) + FRL_SLOT_NOTES_SIZE;
    return end < slots->flash.sector_size ? end : slots->flash.sector_size;
}

/* Takes the magic from a reader of one word. */
static bool is_note(frl_reader *note, uint32_t magic)
{
    const uint8_t *word = note->at;
    return frl_take_uint(note, 4) == magic && checksum_follows(word, WORD - CHECKSUM_SIZE);
}

static void take_note(frl_slots *slots, const uint8_t *word)
{
    frl_reader note = frl_read(word, WORD);
    if (is_note(&note, BAR_MAGIC)) {
        const size_t start = frl_take_uint(&note, 1);
        for (size_t i = start; i < start + NOTE_BITS_SIZE && i < sizeof slots->revoked.bits; i++) {
            slots->revoked.bits[i] |= (uint8_t)frl_take_uint(&note, 1);
        }
    }
}

/* A blank word does not end the notes: programming it may have failed, with later notes after it.
 */
static void read_notes(frl_slots *slots)
{
    const frl_flash *flash = &slots->flash;
    for (size_t offset = slots->next_note; offset < notes_end(slots); offset += WORD) {
        const uint8_t *word = &flash->sectors[slots->active][offset];
        if (!flash->intact(flash->context, word)) {
            slots->next_note = offset + WORD;
        } else if (!frl_flash_looks_blank(word, WORD)) {
            slots->next_note = offset + WORD;
            take_note(slots, word);
        }
    }
}

static void activate(frl_slots *slots, unsigned index, survey slot)
{
    slots->active = index;
    slots->states[index] = slot.state;
    slots->sequence = slot.sequence;
    slots->config_size = slot.config_size;
    slots->next_note = slot_size(slot.config_size);
    slots->revoked = (frl_revoked_keys){0};
}

void frl_slots_open(frl_slots *slots, const frl_flash *flash)
{
    const survey first = examine(flash, flash->sectors[0]);
    const survey second = examine(flash, flash->sectors[1]);
    *slots = (frl_slots){.flash = *flash, .states = {first.state, second.state}};
    const bool second_wins =
        second.state != first.state ? second.state > first.state : second.sequence > first.sequence;
    activate(slots, second_wins, second_wins ? second : first);
    if (frl_slots_state(slots) == FRL_SLOT_VALID) {
        read_notes(slots);
    }
}

const uint8_t *frl_slots_key(const frl_slots *slots)
{
    return &slots->flash.sectors[slots->active][HEADER_SIZE];
}

frl_span frl_slots_config(const frl_slots *slots)
{
    return (frl_span){&slots->flash.sectors[slots->active][CONFIG_OFFSET], slots->config_size};
}

bool frl_slots_keep(const frl_slots *slots)
{
    const frl_flash *flash = &slots->flash;
    return !flash->keep ||
           flash->keep(flash->context, (frl_span){flash->sectors[slots->active], slots->next_note});
}

/* A word that a power cut caught early looks blank, and then fails to take the note. */
static bool write_note(frl_slots *slots, const uint8_t note[WORD])
{
    for (size_t i = 0; i < NOTE_ATTEMPTS && slots->next_note < notes_end(slots); i++) {
        const uint8_t *word = &slots->flash.sectors[slots->active][slots->next_note];
        slots->next_note += WORD;
        if (frl_flash_write(&slots->flash, word, note)) {
            return true;
        }
    }
    return false;
}

bool frl_slots_revoke(frl_slots *slots, const frl_revoked_keys *more)
{
    const size_t before = slots->next_note;
    bool written = true;
    for (size_t start = 0; start < sizeof more->bits; start += NOTE_BITS_SIZE) {
        uint8_t note[WORD];
        frl_writer out = frl_write(note, sizeof note);
        frl_put_uint(&out, BAR_MAGIC, 4);
        frl_put_uint(&out, (uint32_t)start, 1);
        unsigned news = 0;
        for (size_t i = start; i < start + NOTE_BITS_SIZE; i++) {
            const uint8_t bits = i < sizeof more->bits ? more->bits[i] : 0;
            frl_put_uint(&out, bits, 1);
            news |= bits ? bits & ~(unsigned)slots->revoked.bits[i] : 0;
        }
        frl_put_uint(&out, frl_crc32(0, note, out.used), CHECKSUM_SIZE);
        take_note(slots, note); /* in memory, whatever the flash does */
        written = (news == 0 || write_note(slots, note)) && written;
    }
    return written && (slots->next_note == before || frl_slots_keep(slots));
}

/* Leaves `note` after the magic. */
static bool next_note(const frl_slots *slots, size_t *cursor, uint32_t magic, frl_reader *note)
{
    const frl_flash *flash = &slots->flash;
    for (size_t offset; (offset = slot_size(slots->config_size) + *cursor) < slots->next_note;) {
        *note = frl_read(&flash->sectors[slots->active][offset], WORD);
        *cursor += WORD;
        if (flash->intact(flash->context, note->at) && is_note(note, magic)) {
            return true;
        }
    }
    return false;
}

bool frl_slots_next_conversion(const frl_slots *slots, size_t *cursor, frl_conversion *conversion)
{
    frl_reader note;
    if (!next_note(slots, cursor, CONVERSION_MAGIC, &note)) {
        return false;
    }
    frl_take_into(&note, conversion->peer, FRL_ADDRESS_SIZE);
    frl_take_into(&note, conversion->station, FRL_ADDRESS_SIZE);
    conversion->converted = frl_take_uint(&note, 1) != 0;
    return true;
}

/* A key takes two words, of which a power cut may leave only the first. */
bool frl_slots_next_psk(const frl_slots *slots, size_t *cursor, frl_psk_note *note)
{
    note->position = FRL_PEERS_MAX;
    for (frl_reader word; next_note(slots, cursor, PSK_MAGIC, &word);) {
        const size_t position = frl_take_uint(&word, 1);
        if (frl_take_uint(&word, 1) == 0) {
            note->position = position;
            frl_take_into(&word, note->psk, PSK_HALF);
        } else if (position == note->position) {
            frl_take_into(&word, &note->psk[PSK_HALF], PSK_HALF);
            return true;
        }
    }
    return false;
}

static size_t words_of_notes(const frl_slots *slots)
{
    return (slots->next_note - slot_size(slots->config_size)) / WORD;
}

bool frl_slots_have_notes(const frl_slots *slots)
{
    return slots->next_note > slot_size(slots->config_size);
}

bool frl_slots_take_optional_notes(const frl_slots *slots)
{
    return words_of_notes(slots) < FRL_OPTIONAL_NOTES;
}

/* `out` is a writer of one word that was all zeros. */
static bool finish_note(frl_slots *slots, frl_writer *out)
{
    frl_reserve(out, WORD - CHECKSUM_SIZE - out->used);
    frl_put_uint(out, frl_crc32(0, out->start, out->used), CHECKSUM_SIZE);
    return write_note(slots, out->start);
}

bool frl_slots_note_conversion(frl_slots *slots, const frl_conversion *conversion)
{
    uint8_t note[WORD] = {0};
    frl_writer out = frl_write(note, sizeof note);
    frl_put_uint(&out, CONVERSION_MAGIC, 4);
    frl_put(&out, conversion->peer, FRL_ADDRESS_SIZE);
    frl_put(&out, conversion->station, FRL_ADDRESS_SIZE);
    frl_put_uint(&out, conversion->converted, 1);
    return finish_note(slots, &out);
}

bool frl_slots_note_psk(frl_slots *slots, size_t position, const uint8_t psk[FRL_PSK_SIZE])
{
    bool written = words_of_notes(slots) + 2 <= FRL_PSK_NOTES_END;
    for (size_t half = 0; half < 2 && written; half++) {
        uint8_t note[WORD] = {0};
        frl_writer out = frl_write(note, sizeof note);
        frl_put_uint(&out, PSK_MAGIC, 4);
        frl_put_uint(&out, (uint32_t)position, 1);
        frl_put_uint(&out, (uint32_t)half, 1);
        frl_put(&out, &psk[half * PSK_HALF], PSK_HALF);
        written = finish_note(slots, &out);
        frl_wipe(note, sizeof note);
    }
    return written;
}

static const uint8_t *draft_sector(const frl_slots *slots)
{
    return slots->flash.sectors[1 - slots->active];
}

static bool feed(frl_slots *slots, const uint8_t *bytes, size_t size)
{
    slots->draft.checksum = frl_crc32(slots->draft.checksum, bytes, size);
    for (size_t i = 0; i < size; i++) {
        const size_t offset = slots->draft.used++;
        (offset < WORD ? slots->draft.first : slots->draft.word)[offset % WORD] = bytes[i];
        if (offset >= WORD && offset % WORD == WORD - 1 &&
            !frl_flash_write(&slots->flash, &draft_sector(slots)[offset + 1 - WORD],
                             slots->draft.word)) {
            return false;
        }
    }
    return true;
}

void frl_slots_abandon(frl_slots *slots)
{
    frl_wipe(&slots->draft, sizeof slots->draft);
}

bool frl_slots_begin(frl_slots *slots, const uint8_t key[FRL_PRIVATE_KEY_SIZE], size_t config_size)
{
    if (config_size > slots->flash.sector_size - FRL_SLOT_NOTES_SIZE - FRL_SLOT_OVERHEAD) {
        return false;
    }
    uint8_t header[HEADER_SIZE];
    frl_writer out = frl_write(header, sizeof header);
    frl_put_uint(&out, SLOT_MAGIC, 4);
    frl_put_uint(&out, VERSION, 2);
    frl_put_uint(&out, 0, 2);
    frl_put_uint(&out, slots->sequence + 1, 4);
    frl_put_uint(&out, (uint32_t)config_size, 4);
    frl_slots_abandon(slots);
    slots->draft.config_size = config_size;
    slots->states[1 - slots->active] = FRL_SLOT_BLANK;
    /* Even a sector that looks blank is erased, since its last erase may have been cut short. */
    slots->flash.erase(slots->flash.context, draft_sector(slots));
    /* These fill the first word and half of the second, so nothing is programmed yet. */
    return feed(slots, header, sizeof header) && feed(slots, key, FRL_PRIVATE_KEY_SIZE);
}

size_t frl_slots_drafted(const frl_slots *slots)
{
    const size_t size = slots->draft.config_size;
    return slots->draft.used < CONFIG_OFFSET + size && size > 0 ? slots->draft.used - CONFIG_OFFSET
                                                                : size;
}

static bool end_draft(frl_slots *slots)
{
    uint8_t tail[CHECKSUM_SIZE + WORD];
    memset(tail, 0xFF, sizeof tail);
    frl_writer out = frl_write(tail, sizeof tail);
    frl_put_uint(&out, slots->draft.checksum, CHECKSUM_SIZE);
    return feed(slots, tail, slot_size(slots->draft.config_size) - slots->draft.used);
}

bool frl_slots_append(frl_slots *slots, frl_span part)
{
    const bool written =
        feed(slots, part.data, part.size) &&
        (slots->draft.used != CONFIG_OFFSET + slots->draft.config_size || end_draft(slots));
    if (!written) {
        frl_slots_abandon(slots);
    }
    return written;
}

frl_span frl_slots_draft(const frl_slots *slots)
{
    const size_t size = slots->draft.config_size;
    return size > 0 && slots->draft.used == slot_size(size)
               ? (frl_span){&draft_sector(slots)[CONFIG_OFFSET], size}
               : (frl_span){0};
}

frl_slots frl_slots_after_commit(const frl_slots *slots)
{
    frl_slots after = {.flash = slots->flash, .states = {slots->states[0], slots->states[1]}};
    activate(&after, 1 - slots->active,
             (survey){FRL_SLOT_VALID, slots->sequence + 1, slots->draft.config_size});
    return after;
}

bool frl_slots_commit(frl_slots *slots, const frl_slots *after)
{
    const bool committed =
        frl_flash_write(&slots->flash, draft_sector(slots), slots->draft.first) &&
        frl_slots_keep(after);
    frl_slots_abandon(slots);
    if (committed) {
        *slots = *after;
    }
    return committed;
}
