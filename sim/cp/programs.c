/* SPDX-License-Identifier: MIT */
#include "sim/cp/programs.h"

#include <stdlib.h>
#include <string.h>

#include "sim/base/report.h"

enum {
    MOST_IDLE_PROGRAMS = 64
};

struct idle_program {
    uint64_t kernel_object;
    struct program *program;
};

struct programs {
    struct isa *isa;
    unsigned idle_count;
    struct idle_program idle[MOST_IDLE_PROGRAMS]; /* the oldest first */
};

struct programs *programs_create(const char *target)
{
    struct error error;
    struct programs *programs = require_memory(calloc(1, sizeof *programs));
    programs->isa = isa_create(target, &error);
    if (!programs->isa)
        report_broken("%s", error.message);
    return programs;
}

void programs_destroy(struct programs *programs)
{
    for (unsigned i = 0; i < programs->idle_count; i++)
        program_destroy(programs->idle[i].program);
    isa_destroy(programs->isa);
    free(programs);
}

static struct program *take_out(struct programs *programs, unsigned position)
{
    struct idle_program *idle = &programs->idle[position];
    struct program *program = idle->program;
    memmove(idle, idle + 1, (--programs->idle_count - position) * sizeof *idle);
    return program;
}

struct program *programs_take(struct programs *programs, uint64_t kernel_object,
                              const struct program_setup *setup)
{
    for (unsigned position = programs->idle_count; position-- > 0;) {
        if (programs->idle[position].kernel_object != kernel_object)
            continue;
        struct program *program = take_out(programs, position);
        if (program_restart(program, setup))
            return program;
        program_destroy(program);
    }
    struct error error;
    struct program *program = program_create(programs->isa, setup, &error);
    if (!program)
        report_broken("%s", error.message);
    return program;
}

void programs_give_back(struct programs *programs, uint64_t kernel_object, struct program *program)
{
    if (programs->idle_count == MOST_IDLE_PROGRAMS)
        program_destroy(take_out(programs, 0));
    programs->idle[programs->idle_count++] = (struct idle_program){kernel_object, program};
}
