/* SPDX-License-Identifier: MIT */
/* Everything that a case can say, as tables. Reading, writing and resolving all follow them. */
#ifndef DRIVER_CASE_LANGUAGE_H
#define DRIVER_CASE_LANGUAGE_H

#include "common/size.h"
#include "driver/case/key.h"

enum {
    CASE_MAX_STEPS = 50000, /* over all cells of a file's matrix */
    CASE_MAX_CELLS = 1000,
    CASE_MAX_NESTING = 4,
    CASE_MAX_NAMES = 256,    /* of streams, buffers and graphs at one time */
    CASE_MAX_VARIABLES = 64, /* in `env` */
    CASE_MAX_THREADS = 64,
    CASE_MAX_PROCESSES = 8,
    CASE_MAX_SECONDS = 30 * 24 * 3600,
    CASE_MAX_WORK_ITEMS = 1 << 28,
    CASE_MAX_FRAME = 16 << 20,
};

struct action_form {
    const char *name;
    /* Members of struct plan_step. `action: value` is short for the first of them. */
    const struct key *keys;
    bool has_body; /* it must; a launch may */
    bool allowed_in_thread;
    bool disruptive;
};

/* What the GPU and runtime must be like. Each may be unset. */
struct needs {
    char target[PLAN_NAME_BYTES];
    uint64_t cus;
    uint64_t gpus;
    uint64_t max_vram;
    uint64_t async_reclaim;
    uint64_t alternate;
    uint64_t events;
    uint64_t simulated;
    uint64_t uneven_engines;
    uint64_t several_xccs;
    uint64_t large_bar;
    uint64_t assertions;
};

struct limits {
    uint64_t use_once;
    uint64_t stack;
    uint64_t addresses;
    uint64_t hardware_queues;
};

struct sim_requests {
    uint64_t firmware;
    uint64_t vram;
    uint64_t bar;
    uint64_t inject;
};

/* A top-level key of a case whose value is a set of arguments. */
struct section {
    const char *name;
    size_t offset;          /* of its arguments in struct test_case */
    const struct key *keys; /* NULL for `env`, whose keys are variables */
};

extern const struct action_form action_forms[ACTION_COUNT];
extern const struct key needs_keys[];
extern const struct key limits_keys[];
extern const struct key sim_keys[];
/* Ends with a row whose name is NULL. */
extern const struct section sections[];

/* Only faults that a correct runtime has to cope with; the others test the suite itself. */
extern const char *const provoking_faults[];

/* Like strchr(), it leaves it to the caller to respect a constant case. */
static inline struct arguments *case_section(const struct test_case *test_case,
                                             const struct section *section)
{
    return (struct arguments *)((const char *)test_case + section->offset);
}

bool action_parse(const char *name, enum action *action, struct error *error);

/*
 * Fills in all of `planned` but its number and body, and checks what no single key shows. Without
 * rules it only validates. On failure *line is the line at fault.
 */
bool step_evaluate(const struct step *step, const struct scratch_rules *rules,
                   struct plan_step *planned, unsigned *line, struct error *error);

/* Puts the case's file and the line in front of the message. Returns false. */
bool case_place_error(const struct test_case *test_case, unsigned line, struct error *error);

#endif
