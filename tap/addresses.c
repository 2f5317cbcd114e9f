/* SPDX-License-Identifier: MIT */
#include "tap/addresses.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define MAPPINGS "/proc/self/maps"

bool addresses_are_listed(void)
{
    return access(MAPPINGS, R_OK) == 0;
}

uint64_t addresses_reserved_from(uint64_t base)
{
    FILE *maps = fopen(MAPPINGS, "re");
    if (!maps)
        return 0;
    char *line = NULL;
    size_t room = 0;
    uint64_t bytes = 0;
    while (!bytes && getline(&line, &room, maps) > 0) {
        char *rest = NULL;
        const uint64_t start = strtoull(line, &rest, 16);
        const uint64_t end = strtoull(rest + 1, NULL, 16);
        bytes = start <= base && base < end ? end - base : 0;
    }
    free(line);
    fclose(maps);
    return bytes;
}

/* With MS_ASYNC, Linux does nothing but look for unmapped pages. */
bool addresses_have_hole(uint64_t base, uint64_t bytes)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the driver takes addresses as numbers */
    return msync((void *)base, bytes, MS_ASYNC) != 0 && errno == ENOMEM;
}
