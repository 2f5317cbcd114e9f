/* SPDX-License-Identifier: MIT */
/* Files of `name value` lines with `#` comments, as in KFD's topology and in GPU profiles. */
#ifndef COMMON_PROPERTIES_H
#define COMMON_PROPERTIES_H

#include <stddef.h>

#include "common/error.h"

enum {
    PROPERTIES_MAX_BYTES = 65536
};

/* Takes one line, blanks trimmed. The reader adds the file and line to its error. */
typedef bool property_handler(void *context, const char *name, const char *value,
                              struct error *error);

bool properties_read(const char *path, property_handler *handler, void *context,
                     struct error *error);

#endif
