/* SPDX-License-Identifier: MIT */
#include "driver/explain/inputs.h"

#include <errno.h>
#include <fnmatch.h>
#include <fts.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "driver/base/file.h"
#include "driver/base/memory.h"
#include "driver/report/store.h"

#define RECORD_PATTERN "*.jsonl"

enum {
    SAMPLE_BYTES = 256
};

/* Each is looked for only if the one before it is not found. */
static const char *const patterns[] = {RECORD_PATTERN, "*scratch_memory_trace.csv",
                                       "*_results.json"};

static bool starts_with_mention(const char *path, const char *text)
{
    char sample[SAMPLE_BYTES];
    FILE *stream = fopen(path, "re");
    if (!stream)
        return false;
    const size_t length = fread(sample, 1, sizeof sample, stream);
    fclose(stream);
    return memmem(sample, length, text, strlen(text)) != NULL;
}

bool input_is_record(const char *path)
{
    /* A pipe cannot be sampled, as that would eat its start. */
    struct stat status;
    const bool is_pipe = stat(path, &status) == 0 && S_ISFIFO(status.st_mode);
    return is_pipe || fnmatch(RECORD_PATTERN, path, FNM_CASEFOLD) == 0 ||
           starts_with_mention(path, "\"fact\"");
}

static int compare_names(const FTSENT **a, const FTSENT **b)
{
    return strverscmp((*a)->fts_name, (*b)->fts_name);
}

/* A results folder also holds the runs before it, and a journal that is no record. */
static bool is_bookkeeping(const FTSENT *entry)
{
    if (entry->fts_level == FTS_ROOTLEVEL || (strcmp(entry->fts_name, EARLIER_FOLDER) != 0 &&
                                              strcmp(entry->fts_name, JOURNAL_FILE) != 0))
        return false;
    char *results =
        text_format("%.*s" RESULTS_FILE, entry->fts_pathlen - entry->fts_namelen, entry->fts_path);
    const bool is_beside_results = file_exists(results);
    free(results);
    return is_beside_results;
}

static bool add_matches(const char *folder, const char *pattern, struct words *files,
                        struct error *error)
{
    char *const roots[] = {(char *)folder, NULL};
    FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, compare_names);
    if (!walk)
        return error_set(error, "cannot read %s: %s", folder, strerror(errno));
    bool is_readable = true;
    for (FTSENT *entry = fts_read(walk); entry && is_readable; entry = fts_read(walk)) {
        if (is_bookkeeping(entry))
            fts_set(walk, entry, FTS_SKIP);
        else if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR)
            is_readable =
                error_set(error, "cannot read %s: %s", entry->fts_path, strerror(entry->fts_errno));
        else if (fnmatch(pattern, entry->fts_name, FNM_CASEFOLD) == 0 &&
                 file_exists(entry->fts_path) &&
                 !starts_with_mention(entry->fts_path, "\"origin\":\"probe\""))
            words_add(files, entry->fts_path);
    }
    fts_close(walk);
    return is_readable;
}

bool inputs_find(const char *path, struct words *files, struct error *error)
{
    if (!folder_exists(path)) {
        words_add(files, path);
        return true;
    }
    const size_t before = files->count;
    for (size_t i = 0; i < COUNT_OF(patterns) && files->count == before; i++) {
        if (!add_matches(path, patterns[i], files, error))
            return false;
    }
    return files->count > before ||
           error_set(error, "%s holds no record (" RECORD_PATTERN ") and no trace of rocprofv3",
                     path);
}
