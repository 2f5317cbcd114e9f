/* SPDX-License-Identifier: MIT */
#include <jansson.h>
#include <string.h>

#include "driver/base/memory.h"
#include "driver/case/case.h"
#include "driver/cli/command.h"
#include "driver/cli/selection.h"

static void print_table(const struct case_list *cases)
{
    int width = 0;
    for (size_t i = 0; i < cases->count; i++)
        if ((int)strlen(cases->items[i].name) > width)
            width = (int)strlen(cases->items[i].name);
    for (size_t i = 0; i < cases->count; i++) {
        const struct test_case *test_case = &cases->items[i];
        printf("%-*s  %-13s  %s%s\n", width, test_case->name, tier_names[test_case->tier],
               test_case->about, test_case->disruptive ? " (disruptive)" : "");
    }
}

static bool print_json(const struct case_list *cases, struct error *error)
{
    json_t *list = memory_require(json_array());
    json_t *root = memory_require(json_pack("{s:i, s:o}", "format", 1, "cases", list));
    bool complete = true;
    for (size_t i = 0; complete && i < cases->count; i++) {
        const struct test_case *test_case = &cases->items[i];
        const json_int_t timeout = (json_int_t)test_case->timeout_seconds;
        json_t *item =
            json_pack("{s:s, s:s, s:s, s:s?, s:b, s:I, s:o?}", "name", test_case->name, "tier",
                      tier_names[test_case->tier], "about", test_case->about, "reference",
                      test_case->reference, "disruptive", test_case->disruptive, "gpus",
                      (json_int_t)case_gpu_count(test_case), "timeout_seconds",
                      timeout ? json_integer(timeout) : NULL);
        complete = json_array_append_new(list, item) == 0 ||
                   error_set(error, "%s: the file's name is not UTF-8", test_case->path);
    }
    if (complete) {
        json_dumpf(root, stdout, JSON_INDENT(2));
        putchar('\n');
    }
    json_decref(root);
    return complete;
}

static int list_main(int argc, char **argv)
{
    const char *tier_name = tier_names[TIER_FULL];
    const struct option_spec options[] = {
        {"tier", .value = "TIER", .text = &tier_name, .choices = tier_names,
         .help = "list up to this tier: quick, standard, comprehensive or full (the default)"},
        {0},
    };
    struct run_settings settings;
    struct words selectors = {0};
    command_parse(&list_command, argc, argv, options, &settings, &selectors);

    struct error error;
    struct case_list cases = {0};
    bool listed = select_cases(&selectors, tier_name, &cases, &error);
    if (listed && settings.json)
        listed = print_json(&cases, &error);
    else if (listed)
        print_table(&cases);
    case_list_free(&cases);
    words_free(&selectors);
    return listed ? EXIT_PASSED : command_fail(EXIT_BAD_INPUT, &error);
}

const struct command list_command = {
    .name = "list",
    .summary = "List cases with their tier and promise",
    .operands = "[CASE|GLOB|FILE...]",
    .description = "Files are validated as they are read, so this also checks a case of your own.",
    .example = "scratchcheck list --tier quick\n"
               "scratchcheck list 'pressure/*' --json",
    .shared = SHARED_JSON,
    .main = list_main,
};
