/* SPDX-License-Identifier: MIT */
/* A case as YAML that reads back the same. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "driver/base/document.h"
#include "driver/base/memory.h"
#include "driver/case/language.h"

enum {
    INDENT = 2
};

static void write_list(FILE *stream, const char *text)
{
    char *copy = text_copy(text);
    fputc('[', stream);
    for (char *rest = copy; rest;) {
        document_write_scalar(stream, strsep(&rest, ","));
        fputs(rest ? ", " : "]", stream);
    }
    free(copy);
}

static void write_arguments(FILE *stream, const struct arguments *arguments, bool has_lists)
{
    for (size_t i = 0; i < arguments->count; i++) {
        const struct argument *argument = &arguments->items[i];
        fprintf(stream, "%s%s: ", i == 0 ? "{" : ", ", argument->key);
        if (has_lists && strchr(argument->text, ','))
            write_list(stream, argument->text);
        else
            document_write_scalar(stream, argument->text);
    }
    fputs("}\n", stream);
}

static void write_steps(FILE *stream, const struct steps *steps, int indent)
{
    fprintf(stream, "%*ssteps:\n", indent, "");
    for (size_t i = 0; i < steps->count; i++) {
        const struct step *step = &steps->items[i];
        fprintf(stream, "%*s- %s", indent + INDENT, "", action_name(step->action));
        if (step->arguments.count > 0) {
            fputs(": ", stream);
            write_arguments(stream, &step->arguments, true);
        } else {
            fputs(step->body.count > 0 ? ":\n" : "\n", stream);
        }
        if (step->body.count > 0)
            write_steps(stream, &step->body, indent + 2 * INDENT);
    }
}

static void write_text(FILE *stream, const char *key, const char *text)
{
    if (!text)
        return;
    fprintf(stream, "%s: ", key);
    document_write_scalar(stream, text);
    fputc('\n', stream);
}

void case_write(const struct test_case *test_case, FILE *stream)
{
    write_text(stream, "about", test_case->about);
    write_text(stream, "reference", test_case->reference);
    write_text(stream, "tier", tier_names[test_case->tier]);
    write_text(stream, "disruptive", test_case->disruptive ? "true" : NULL);
    write_text(stream, "poison-heap", test_case->poison_heap ? "true" : NULL);
    if (test_case->processes > 1)
        fprintf(stream, "processes: %" PRIu64 "\n", test_case->processes);
    if (test_case->timeout_seconds > 0)
        fprintf(stream, "timeout-seconds: %" PRIu64 "\n", test_case->timeout_seconds);
    for (const struct section *section = sections; section->name; section++) {
        const struct arguments *arguments = case_section(test_case, section);
        if (arguments->count > 0) {
            fprintf(stream, "%s: ", section->name);
            write_arguments(stream, arguments, false);
        }
    }
    write_steps(stream, &test_case->steps, 0);
}
