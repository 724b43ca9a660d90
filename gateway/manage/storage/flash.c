#include "gateway/manage/storage/flash.h"

#include "protocol/secret.h"

bool frl_flash_looks_blank(const uint8_t *bytes, size_t size)
{
    unsigned all = 0xFF;
    for (size_t i = 0; i < size; i++) {
        all &= bytes[i];
    }
    return all == 0xFF;
}

bool frl_flash_is_blank(const frl_flash *flash, const uint8_t *word)
{
    return flash->intact(flash->context, word) && frl_flash_looks_blank(word, FRL_FLASH_WORD);
}

bool frl_flash_is_intact(const frl_flash *flash, const uint8_t *bytes, size_t size)
{
    for (size_t offset = 0; offset < size; offset += FRL_FLASH_WORD) {
        if (!flash->intact(flash->context, &bytes[offset])) {
            return false;
        }
    }
    return true;
}

bool frl_flash_write(const frl_flash *flash, const uint8_t *word,
                     const uint8_t data[FRL_FLASH_WORD])
{
    flash->program(flash->context, word, data);
    return flash->intact(flash->context, word) && frl_secrets_equal(word, data, FRL_FLASH_WORD);
}
