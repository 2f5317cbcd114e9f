/* SPDX-License-Identifier: MIT */
/* The fuzzer seldom invents a kind of fact, so one that no seed has goes untried. */
#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "common/record.h"
#include "common/size.h"
#include "driver/base/file.h"
#include "driver/base/memory.h"
#include "driver/timeline/reader.h"
#include "tests/unit.h"

static bool some_seed_has(const glob_t *seeds, const char *kind)
{
    char *opening = text_format(FACT_OPENING "%s\"", kind);
    bool found = false;
    for (size_t i = 0; !found && i < seeds->gl_pathc; i++) {
        struct error error;
        size_t bytes;
        char *text = file_read(seeds->gl_pathv[i], MIB, &bytes, &error);
        assert_non_null(text);
        found = strstr(text, opening);
        free(text);
    }
    free(opening);
    return found;
}

static void the_fuzzers_seeds_are_records_with_every_kind_of_fact(void **state)
{
    glob_t seeds;
    assert_int_equal(glob(SOURCE_ROOT "/tests/fuzz/seeds/record/*.jsonl", 0, NULL, &seeds), 0);
    for (size_t i = 0; i < seeds.gl_pathc; i++) {
        struct error error;
        struct timeline *timeline = timeline_read(seeds.gl_pathv[i], &error);
        if (!timeline)
            fail_msg("%s", error.message);
        timeline_free(timeline);
    }
    for (const struct fact_reader *const *table = fact_tables; *table; table++) {
        for (const struct fact_reader *row = *table; row->kind; row++) {
            if (!some_seed_has(&seeds, row->kind))
                fail_msg("no seed has a '%s' fact", row->kind);
        }
    }
    globfree(&seeds);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_fuzzers_seeds_are_records_with_every_kind_of_fact),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
