/* SPDX-License-Identifier: MIT */
/* The files that a path given to explain stands for. */
#ifndef DRIVER_EXPLAIN_INPUTS_H
#define DRIVER_EXPLAIN_INPUTS_H

#include "driver/base/words.h"

/*
 * A file stands for itself. A folder stands for the records in and below it, but for probes and
 * earlier runs, or if it has none, for rocprofv3's scratch traces there. They are added by name.
 */
bool inputs_find(const char *path, struct words *files, struct error *error);
/* Goes by the file's name, or else by how it starts. A pipe is taken to carry a record. */
bool input_is_record(const char *path);

#endif
