/* SPDX-License-Identifier: MIT */
/* Gives a record's writers their shared room (common/record_space.h), and takes it away again. */
#ifndef DRIVER_RUN_RECORD_FILE_H
#define DRIVER_RUN_RECORD_FILE_H

#include "common/error.h"
#include "common/record.h"

/* The record should be new. Where its file system cannot map it safely, writers will append. */
bool record_file_begin(const char *path, struct fact *header, struct error *error);
/* Of one that is being written: a number that changes with every fact. */
uint64_t record_file_progress(const char *path);
/*
 * Leaves plain JSON lines, to which whoever still has the record open can add nothing. It fails if
 * a fact was lost. It does nothing to a record that is not shared.
 */
bool record_file_close(const char *path, struct error *error);
/* Closes it. One that lost a fact does not get the end, and so reads as cut off. */
bool record_file_end(const char *path, struct fact *end, struct error *error);

#endif
