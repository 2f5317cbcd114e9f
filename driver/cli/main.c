/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <string.h>

#include "common/suggest.h"
#include "driver/base/json.h"
#include "driver/cli/command.h"

static const struct command *const commands[] = {
#define COMMAND(name) &name##_command,
#include "command_list.inc"
#undef COMMAND
    NULL,
};

static void print_overview(FILE *stream)
{
    fputs("Usage: scratchcheck COMMAND [OPTION...]\n\n"
          "Tests AMD GPU scratch (private segment) memory through the real HIP and HSA runtimes,\n"
          "on hardware or on a simulated GPU.\n\nCommands:\n",
          stream);
    for (const struct command *const *command = commands; *command; command++)
        fprintf(stream, "  %-10s%s\n", (*command)->name, (*command)->summary);
    fputs("\nExample:\n  scratchcheck run --sim mi210\n\n"
          "'scratchcheck COMMAND --help' describes a command, and '--version' gives the version.\n",
          stream);
}

/* Output that was lost is no success, and to git a broken exit would mean a bad commit. */
static int check_output(int exit_code, int code_if_lost)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return exit_code;
    fprintf(stderr, "scratchcheck: cannot write the output: %s\n", strerror(errno));
    return code_if_lost ? code_if_lost : EXIT_BROKEN;
}

static int run_named_command(int argc, char **argv)
{
    struct suggestion suggestion = {.typed = argv[0]};
    for (const struct command *const *command = commands; *command; command++) {
        if (strcmp(argv[0], (*command)->name) == 0)
            return check_output((*command)->main(argc, argv), (*command)->usage_exit_code);
        suggestion_offer(&suggestion, (*command)->name);
    }
    suggestion_offer(&suggestion, "--help");
    suggestion_offer(&suggestion, "--version");

    struct error error;
    if (argv[0][0] == '-' && !suggestion.best)
        error_set(&error, "name the command first, and put '%s' after it", argv[0]);
    else
        error_set(&error, "unknown command '%s'", argv[0]);
    suggestion_append(&suggestion, &error);
    command_fail(EXIT_BAD_INPUT, &error);
    fputs("See 'scratchcheck --help'.\n", stderr);
    return EXIT_BAD_INPUT;
}

int main(int argc, char **argv)
{
    json_require_memory();
    if (argc < 2) {
        print_overview(stderr);
        return EXIT_BAD_INPUT;
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts("scratchcheck " SCRATCHCHECK_VERSION);
        return check_output(EXIT_PASSED, EXIT_BROKEN);
    }
    if (strcmp(argv[1], "--help") != 0 && strcmp(argv[1], "-h") != 0 &&
        strcmp(argv[1], "help") != 0)
        return run_named_command(argc - 1, argv + 1);
    if (argc > 2)
        return run_named_command(2, (char *[]){argv[2], "--help", NULL});
    print_overview(stdout);
    return check_output(EXIT_PASSED, EXIT_BROKEN);
}
