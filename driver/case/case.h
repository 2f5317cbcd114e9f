/* SPDX-License-Identifier: MIT */
/* A case as written: the same for every GPU. docs/cases.md describes the language. */
#ifndef DRIVER_CASE_CASE_H
#define DRIVER_CASE_CASE_H

#include <stdio.h>

#include "driver/case/plan.h"

/* Each tier includes those before it. */
enum tier {
    TIER_QUICK,
    TIER_STANDARD,
    TIER_COMPREHENSIVE,
    TIER_FULL,
    TIER_COUNT,
};

/* A key and its value. The items of a list are joined by commas, as in "4,2,1". */
struct argument {
    char *key;
    char *text;
    unsigned line;
};

struct arguments {
    struct argument *items;
    size_t count;
};

struct steps {
    struct step *items;
    size_t count;
};

struct step {
    enum action action;
    unsigned line;
    struct arguments arguments; /* `expect` among them */
    struct steps body;
};

struct test_case {
    char *name; /* "paths/displace"; one cell of a matrix is "grids/small@grid=all-slots" */
    char *path; /* NULL if it was built in memory */
    char *about;
    char *reference; /* the upstream fix or report that it guards, or NULL */
    enum tier tier;
    bool disruptive;  /* on hardware it runs only when asked for, and alone on its GPU */
    bool poison_heap; /* so that the runtime crashes if it uses memory that it has freed */
    uint64_t processes;
    uint64_t timeout_seconds; /* 0: the default */
    struct arguments needs;
    struct arguments limits;
    struct arguments env;
    struct arguments sim;
    struct steps steps;
};

struct case_list {
    struct test_case *items;
    size_t count;
};

/* Ends with NULL. */
extern const char *const tier_names[TIER_COUNT + 1];

/*
 * Adds the cases that the selectors name, each once: a file, a folder, a name in the catalogue or
 * a glob of names. `tier` bounds what folders and globs give, and no selector at all means the
 * whole catalogue up to it. A selector that matches nothing is an error. Warnings go to stderr.
 */
bool catalogue_select(const char *const *selectors, size_t selector_count, enum tier tier,
                      struct case_list *cases, struct error *error);

/* Each adds one valid case for every cell of the matrix. */
bool case_read(const char *path, const char *name, struct case_list *cases, struct error *error);
bool case_parse(const char *path, const char *name, const char *text, size_t length,
                struct case_list *cases, struct error *error);
void case_list_free(struct case_list *cases);

/*
 * What a case asks of a simulated machine. The overrides, such as ":fw_version=1000" or "", go
 * after the GPU's name before it is probed; the caller frees them. A machine with fewer GPUs than
 * case_gpu_count gets copies of the one under test. The fault is a name to inject, or NULL.
 */
char *case_sim_overrides(const struct test_case *test_case);
uint64_t case_gpu_count(const struct test_case *test_case);
const char *case_sim_fault(const struct test_case *test_case);

/* To build a case in memory: start from case_init, add to it, and finish with case_check. */
void case_init(struct test_case *test_case, const char *name, const char *about);
/* The result is valid until the next step is added to the same list. */
struct step *steps_add(struct steps *steps, enum action action);
void steps_add_copy(struct steps *steps, const struct step *original);
void steps_remove(struct steps *steps, size_t index);
/* Nested steps included. */
size_t steps_total(const struct steps *steps);
void steps_free(struct steps *steps);
void arguments_set(struct arguments *arguments, const char *key, const char *format, ...)
    PRINTF_LIKE(3);
/* NULL if the key is absent. */
const char *arguments_get(const struct arguments *arguments, const char *key);
void arguments_remove(struct arguments *arguments, size_t index);
void arguments_free(struct arguments *arguments);
/* Validates, and marks the case disruptive if its steps are. */
bool case_check(struct test_case *test_case, struct error *error);
void case_write(const struct test_case *test_case, FILE *stream);
struct test_case case_copy(const struct test_case *original);
void case_free(struct test_case *test_case);

#endif
