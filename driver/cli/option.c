/* SPDX-License-Identifier: MIT */
#include "driver/cli/option.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "common/size.h"
#include "common/suggest.h"
#include "driver/base/memory.h"

enum {
    HELP_COLUMN = 28,
    SHORTEST_NAME = 3,
    /* A year. Anything up to it still fits in 64 bits as nanoseconds. */
    LARGEST_DECIMAL = 365 * 24 * 3600,
};

struct unit {
    const char *suffix;
    double scale;
};

static const struct unit time_units[] = {
    {"", 1}, {"s", 1}, {"ms", 0.001}, {"m", 60}, {"min", 60}, {"h", 3600}, {0},
};
static const struct unit no_units[] = {{"", 1}, {0}};

static bool parse_decimal(const char *text, const struct unit *units, double *number)
{
    char *suffix = NULL;
    const double value = strtod(text, &suffix);
    suffix += strspn(suffix, " ");
    for (; units->suffix; units++) {
        if (strcasecmp(suffix, units->suffix) != 0)
            continue;
        *number = value * units->scale;
        return *number > 0 && *number <= LARGEST_DECIMAL;
    }
    return false;
}

static bool store_integer(const struct option_spec *option, const char *text, struct error *error)
{
    uint64_t *number = option->size ? option->size : option->count;
    const char *cause = option->size ? size_parse(text, number) : count_parse(text, number);
    if (cause)
        return error_set(error, "'%s' %s", text, cause);
    if (*number < option->minimum)
        return error_set(error, "'%s' is less than %" PRIu64, text, option->minimum);
    if (option->maximum && *number > option->maximum)
        return error_set(error, "'%s' is more than %" PRIu64, text, option->maximum);
    return true;
}

static bool store_choice(const struct option_spec *option, const char *text, struct error *error)
{
    struct suggestion suggestion = {.typed = text};
    for (const char *const *choice = option->choices; *choice; choice++) {
        if (strcasecmp(text, *choice) == 0) {
            *option->text = *choice;
            return true;
        }
        suggestion_offer(&suggestion, *choice);
    }

    struct words choices = {0};
    for (const char *const *choice = option->choices; *choice; choice++)
        words_add(&choices, *choice);
    char *list = words_join(&choices, ", ");
    error_set(error, "'%s' is not one of %s", text, list);
    free(list);
    words_free(&choices);
    return suggestion_append(&suggestion, error);
}

static bool store_value(const struct option_spec *option, const char *text, struct error *error)
{
    if (!*text)
        return error_set(error, "the value is empty");
    if (option->count || option->size)
        return store_integer(option, text, error);
    if (option->seconds)
        return parse_decimal(text, time_units, option->seconds) ||
               error_set(error, "'%s' is not a time above 0 and up to a year, such as 90s or 10m",
                         text);
    if (option->factor)
        return parse_decimal(text, no_units, option->factor) ||
               error_set(error, "'%s' is not a factor above 0, such as 2.5", text);
    if (option->choices)
        return store_choice(option, text, error);
    if (option->texts)
        words_add(option->texts, text);
    else
        *option->text = text;
    return true;
}

/* --output for --out, or --firmware for --firmware-order. */
static bool one_starts_the_other(const char *typed, const char *name)
{
    const size_t length = strnlen(typed, strlen(name));
    return length >= SHORTEST_NAME && strncasecmp(typed, name, length) == 0;
}

static const char *likely_option(const struct option_spec *options, const char *typed)
{
    struct suggestion suggestion = {.typed = typed};
    const char *related = NULL;
    for (; options->name; options++) {
        suggestion_offer(&suggestion, options->name);
        if (options->mistaken_for && strcmp(typed, options->mistaken_for) == 0)
            return options->name;
        if (!related && one_starts_the_other(typed, options->name))
            related = options->name;
    }
    return suggestion.best ? suggestion.best : related;
}

static const struct option_spec *unknown_option(const struct option_spec *options,
                                                const char *typed, size_t length,
                                                struct error *error)
{
    char *name = text_format("%.*s", (int)length, typed);
    const char *likely = likely_option(options, name + strspn(name, "-"));
    if (likely)
        error_set(error, "unknown option '%s'; did you mean '--%s'?", name, likely);
    else
        error_set(error, "unknown option '%s'", name);
    free(name);
    return NULL;
}

/* Sets *attached to the value in "--name=value" or "-xvalue", or else to NULL. */
static const struct option_spec *find_option(const struct option_spec *options,
                                             const char *argument, const char **attached,
                                             struct error *error)
{
    const size_t length = strcspn(argument, "=");
    for (const struct option_spec *option = options; option->name; option++) {
        if (argument[1] == '-' && strlen(option->name) == length - 2 &&
            strncmp(argument + 2, option->name, length - 2) == 0) {
            *attached = argument[length] ? argument + length + 1 : NULL;
            return option;
        }
        if (argument[1] == option->letter && !(option->flag && argument[2])) {
            *attached = argument[2] ? argument + 2 : NULL;
            return option;
        }
    }
    return unknown_option(options, argument, length, error);
}

/* Consumes the option at *index, and its value. */
static bool parse_option(const struct option_spec *options, int argc, char **argv, int *index,
                         struct words *seen, struct error *error)
{
    const char *value = NULL;
    const struct option_spec *option = find_option(options, argv[*index], &value, error);
    if (!option)
        return false;
    if (option->given)
        *option->given = true;
    if (option->flag) {
        *option->flag = true;
        return !value || error_set(error, "--%s takes no value", option->name);
    }

    if (!option->texts && words_contain(seen, option->name))
        return error_set(error, "--%s is given twice", option->name);
    words_add(seen, option->name);
    if (!value && *index + 1 < argc && strncmp(argv[*index + 1], "--", 2) != 0)
        value = argv[++*index];
    if (!value)
        return error_set(error, "--%s needs a value: %s", option->name, option->value);
    return store_value(option, value, error) || error_prefix(error, "--%s: ", option->name);
}

static bool store_from_environment(const struct option_spec *option, struct error *error)
{
    const char *value = option->variable ? getenv(option->variable) : NULL;
    if (!value || !*value)
        return true;
    if (!option->flag)
        return store_value(option, value, error) || error_prefix(error, "%s: ", option->variable);
    *option->flag = strcmp(value, "1") == 0;
    return *option->flag || strcmp(value, "0") == 0 ||
           error_set(error, "%s: '%s' is neither 0 nor 1", option->variable, value);
}

bool options_parse(const struct option_spec *options, int argc, char **argv, bool stop_at_operand,
                   struct words *operands, struct error *error)
{
    struct words seen = {0};
    bool options_ended = false;
    bool parsed = true;
    for (const struct option_spec *option = options; parsed && option->name; option++)
        parsed = store_from_environment(option, error);
    for (int i = 1; parsed && i < argc; i++) {
        if (options_ended || argv[i][0] != '-' || !argv[i][1]) {
            words_add(operands, argv[i]);
            options_ended = options_ended || stop_at_operand;
        } else if (strcmp(argv[i], "--") == 0) {
            options_ended = true;
        } else {
            parsed = parse_option(options, argc, argv, &i, &seen, error);
        }
    }
    words_free(&seen);
    return parsed;
}

void options_print_help(const struct option_spec *options, FILE *stream)
{
    for (const struct option_spec *option = options; option->name; option++) {
        int width = option->letter ? fprintf(stream, "  -%c, --%s", option->letter, option->name)
                                   : fprintf(stream, "      --%s", option->name);
        if (option->value)
            width += fprintf(stream, " %s", option->value);
        if (width >= HELP_COLUMN - 1) {
            fputc('\n', stream);
            width = 0;
        }
        fprintf(stream, "%*s%s\n", HELP_COLUMN - width, "", option->help);
        if (option->variable)
            fprintf(stream, "%*s(or set %s%s)\n", HELP_COLUMN, "", option->variable,
                    option->flag ? "=1" : "");
    }
}
