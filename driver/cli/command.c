/* SPDX-License-Identifier: MIT */
#include "driver/cli/command.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>

#include "driver/base/memory.h"
#include "driver/report/text.h"

static void print_help(const struct command *command, const struct option_spec *options)
{
    printf("Usage: scratchcheck %s [OPTION...]%s%s\n\n%s\n", command->name,
           command->operands ? " " : "", command->operands ? command->operands : "",
           command->description ? command->description : command->summary);
    puts("\nOptions:");
    options_print_help(options, stdout);

    struct words examples = {0};
    words_split(&examples, command->example, '\n');
    puts(examples.count > 1 ? "\nExamples:" : "\nExample:");
    for (size_t i = 0; i < examples.count; i++)
        printf("  %s\n", examples.items[i]);
    words_free(&examples);
}

void command_parse(const struct command *command, int argc, char **argv,
                   const struct option_spec *options, struct run_settings *settings,
                   struct words *operands)
{
    struct option_spec *all = NULL;
    size_t count = 0;
    bool help = false;
    for (; options && options->name; options++)
        *ARRAY_APPEND(all, count) = *options;
    if (settings)
        shared_options_append(command->shared, settings, &all, &count);
    *ARRAY_APPEND(all, count) =
        (struct option_spec){"help", 'h', .flag = &help, .help = "show this text"};
    *ARRAY_APPEND(all, count) = (struct option_spec){0};

    struct error error;
    struct words found = {0};
    bool parsed = options_parse(all, argc, argv, command->runs_a_program, &found, &error);
    if (parsed && found.count && !operands)
        parsed = error_set(&error, "unexpected argument '%s'", found.items[0]);
    if (help)
        print_help(command, all);
    free(all);
    if (help || !parsed) {
        words_free(&found);
        exit(help ? EXIT_PASSED : command_misused(command, "%s", error.message));
    }
    if (operands)
        *operands = found;
}

char *command_line(int argc, char **argv)
{
    struct words words = {0};
    words_add(&words, program_invocation_name);
    for (int i = 0; i < argc; i++)
        words_add(&words, argv[i]);
    char *line = words_quote(&words);
    words_free(&words);
    return line;
}

int command_fail(int exit_code, const struct error *error)
{
    fflush(stdout);
    terminal_printf(stderr, "scratchcheck: %s\n", error->message);
    return exit_code;
}

int command_misused(const struct command *command, const char *format, ...)
{
    struct error error;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error.message, sizeof error.message, format, arguments);
    va_end(arguments);
    terminal_printf(stderr, "scratchcheck %s: %s\nSee 'scratchcheck %s --help'.\n", command->name,
                    error.message, command->name);
    return command->usage_exit_code ? command->usage_exit_code : EXIT_BAD_INPUT;
}
