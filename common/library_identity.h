/* SPDX-License-Identifier: MIT */
/* Which file a loaded library came from, and which build of it that is. */
#ifndef COMMON_LIBRARY_IDENTITY_H
#define COMMON_LIBRARY_IDENTITY_H

#include <limits.h>
#include <stdbool.h>

enum {
    BUILD_ID_MAX_BYTES = 32
};

struct library_identity {
    char path[PATH_MAX]; /* with links resolved */
    /* The GNU build id in hexadecimal. Without one, "hash-" and a hash of the code and constants.
     */
    char build_id[2 * BUILD_ID_MAX_BYTES + 1];
};

/* Of the library that holds this address. Returns false, with both texts empty, if none does. */
bool library_identify(const void *address, struct library_identity *identity);
/* Whether the constants of the library that holds this address include the text. */
bool library_contains(const void *address, const char *text);

#endif
