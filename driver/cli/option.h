/* SPDX-License-Identifier: MIT */
/* Command-line options, described by tables. */
#ifndef DRIVER_CLI_OPTION_H
#define DRIVER_CLI_OPTION_H

#include <stdint.h>
#include <stdio.h>

#include "common/error.h"
#include "driver/base/words.h"

struct option_spec {
    const char *name;  /* without the dashes; NULL ends a table */
    char letter;       /* the short form, if any */
    const char *value; /* what --help calls the value */
    const char *help;
    const char *variable;     /* an environment variable that gives the default */
    const char *mistaken_for; /* what another command calls much the same thing */

    /* Exactly one of these: where the value goes. It keeps its default unless given. */
    bool *flag;
    const char **text;
    struct words *texts; /* may be repeated */
    uint64_t *count;
    uint64_t *size;
    double *seconds; /* 90, 90s, 500ms, 1.5m, 2h */
    double *factor;

    uint64_t minimum, maximum;  /* of a count or size; maximum 0: none */
    const char *const *choices; /* of a text, ending with NULL; *text becomes one of them */
    bool *given;                /* optional */
};

/*
 * Stores each option and collects the other arguments in `operands`. Options end at "--", and with
 * `stop_at_operand` at the first operand. argv[0] is skipped.
 */
bool options_parse(const struct option_spec *options, int argc, char **argv, bool stop_at_operand,
                   struct words *operands, struct error *error);
void options_print_help(const struct option_spec *options, FILE *stream);

#endif
