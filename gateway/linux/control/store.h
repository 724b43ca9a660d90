/* The daemon's flash: two sectors of memory. It cannot open a file, so it hands each slot that must
 * outlast it to `ferrule run`, which answers with an empty message once that is on disk, or with
 * why not. */
#ifndef FRL_LINUX_STORE_H
#define FRL_LINUX_STORE_H

#include "gateway/linux/control/instance.h"
#include "gateway/manage/storage/flash.h"

enum {
    STORE_SECTOR_SIZE = 256 << 10 /* the largest configuration has about 180 KB */
};

/* Blank sectors, unless there is no memory. */
vault store_make(void);

/* `channel` outlives the result. */
frl_flash store_flash(const vault *sectors, int *channel);

/* The journal's two sectors, which are memory too. What is kept is written through to a file. */
typedef struct {
    frl_flash flash;
    int fd; /* -1: there is no file */
    uint8_t bytes[2 * STORE_SECTOR_SIZE];
} journal_file;

void store_open_journal(journal_file *journal, int fd);

#endif
