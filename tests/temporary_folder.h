/* SPDX-License-Identifier: MIT */
/* A test that works in an empty folder of its own. */
#ifndef TESTS_TEMPORARY_FOLDER_H
#define TESTS_TEMPORARY_FOLDER_H

#include <stdlib.h>
#include <unistd.h>

#include "driver/base/file.h"
#include "driver/base/memory.h"
#include "tests/unit.h"

#define unit_test_in_folder(test) cmocka_unit_test_setup_teardown(test, enter_folder, leave_folder)

static inline int enter_folder(void **state)
{
    const char *parent = getenv("TMPDIR");
    *state = text_format("%s/scratchcheck-test-XXXXXX", parent ? parent : "/tmp");
    return mkdtemp(*state) ? chdir(*state) : -1;
}

static inline int leave_folder(void **state)
{
    folder_remove(*state);
    free(*state);
    return chdir("/");
}

/* Creates the file and its folder if need be. */
static inline void append_to_file(const char *path, const char *text)
{
    struct error error;
    char *folder = text_format("./%s", path);
    *strrchr(folder, '/') = '\0';
    assert_true(folder_create(folder, &error));
    free(folder);
    FILE *stream = memory_require(fopen(path, "a"));
    fputs(text, stream);
    assert_int_equal(fclose(stream), 0);
}

#endif
