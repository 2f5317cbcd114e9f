/* SPDX-License-Identifier: MIT */
/*
 * Cuts a record that is still being written into records of their own, each of some whole rounds,
 * and gives the disk space of what it has cut back. A round is a `measure` step.
 */
#ifndef DRIVER_STRESS_WINDOW_H
#define DRIVER_STRESS_WINDOW_H

#include <sys/types.h>

#include "driver/timeline/timeline.h"

struct window {
    char *path;
    int fd;
    off_t offset;  /* of the first byte not yet read */
    char *text;    /* the facts that still hold from earlier rounds, then what has been read */
    size_t length; /* there is a NUL after the text */
    size_t cut;    /* the end of the last whole round in the text, or 0 */
};

bool window_open(struct window *window, const char *path, struct error *error);
/* Reads on. *rounds is what came before `cut`, for the caller to free, or NULL if no round has. */
bool window_read(struct window *window, struct timeline **rounds, struct error *error);
/* Drops the rounds that window_read() gave. */
bool window_advance(struct window *window, const struct timeline *rounds, struct error *error);
/* Once nothing writes to it, replaces the record by what is left of it, or by the rounds alone. */
bool window_write_back(struct window *window, bool rounds_only, struct error *error);
void window_close(struct window *window);

#endif
