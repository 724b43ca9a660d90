/* A managed gateway behind the real loader, and the requests of a firmware update. */
#ifndef TEST_UPDATING_H
#define TEST_UPDATING_H

#include "tests/support/c/images.h"
#include "tests/support/c/managed.h"

enum {
    CABLE_KEY = 2,
    OWNER_KEY,
    SPARE_KEY,
    OTHER_KEY,
};

/* The flash that a managed gateway does not have by itself. */
typedef struct {
    test_flash running, incoming, previous, states;
    frl_boot_flash areas;
} test_areas;

/* Enrolled, and running that image as a cable leaves it. All the flash has `m->flash`'s power. */
void updating_start(managed *m, test_areas *areas, const test_image *first);

/* These return NULL, or the refusal, which lasts until the next. */
const char *updating_send(managed *m, const test_image *image);
const char *updating_activate(managed *m, const test_image *image); /* and lets it restart */
const char *updating_confirm(managed *m, const test_image *image);

bool updating_runs(const managed *m, const test_image *image);

#endif
