/* SPDX-License-Identifier: MIT */
/* What a bisect leaves behind: a folder for each step, and a log with a line for each. */
#ifndef DRIVER_BISECT_EVIDENCE_H
#define DRIVER_BISECT_EVIDENCE_H

#include "common/error.h"

struct evidence {
    char commit[64]; /* abbreviated; "no-commit" outside a repository */
    char *folder;
    char *log_path;
};

/* Creates the step's folder below `out`. Free it even on failure. */
bool evidence_open(struct evidence *evidence, const char *out, struct error *error);
bool evidence_log(const struct evidence *evidence, const char *line, struct error *error);
void evidence_free(struct evidence *evidence);

/* Runs a shell command in the user's environment, with its output in the step's build.log. */
bool evidence_build(const struct evidence *evidence, const char *command, double timeout_seconds,
                    struct error *error);

#endif
