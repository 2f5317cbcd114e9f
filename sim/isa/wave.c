/* SPDX-License-Identifier: MIT */
#include "sim/isa/wave.h"

#include <assert.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "sim/isa/program.h"

/* Zeroes would hide a register that was never set up. */
enum {
    JUNK_BYTE = 0xbd
};

static size_t vgpr_bytes(const struct program *program)
{
    return (size_t)program->setup.vgprs * program->setup.lanes * sizeof(uint32_t);
}

static uint32_t *allocate_rows(size_t bytes)
{
    uint32_t *rows = aligned_alloc(ROW_ALIGNMENT, bytes);
    return rows ? memset(rows, JUNK_BYTE, bytes) : NULL;
}

struct wave *wave_create(struct program *program, const struct wave_setup *setup)
{
    struct wave *wave = malloc(sizeof *wave);
    if (!wave)
        return NULL;
    *wave = (struct wave){.vgprs = allocate_rows(vgpr_bytes(program)),
                          .lanes = program->setup.lanes,
                          .all_lanes = UINT64_MAX >> (MAX_LANES - program->setup.lanes),
                          .pc = setup->pc,
                          .program = program,
                          .setup = *setup};
    if (!wave->vgprs) {
        free(wave);
        return NULL;
    }
    memset(wave->sgprs, JUNK_BYTE, sizeof wave->sgprs);
    pair_write(wave, REGISTER_EXEC, setup->exec & wave->all_lanes);
    pair_write(wave, REGISTER_FLAT_SCRATCH, setup->flat_scratch);
    pair_write(wave, REGISTER_PRIVATE_BASE, program->setup.private_aperture);
    pair_write(wave, REGISTER_SHARED_BASE, program->setup.shared_aperture);
    return wave;
}

void wave_destroy(struct wave *wave)
{
    if (wave)
        free(wave->vgprs);
    free(wave);
}

bool wave_add_accumulators(struct wave *wave)
{
    size_t bytes = vgpr_bytes(wave->program);
    uint32_t *rows = allocate_rows(2 * bytes);
    if (!rows) {
        wave_fail(wave, WAVE_FAULT_UNSUPPORTED, "out of host memory");
        return false;
    }
    memcpy(rows, wave->vgprs, bytes);
    free(wave->vgprs);
    wave->vgprs = rows;
    wave->has_accumulators = true;
    return true;
}

void wave_set_sgpr(struct wave *wave, unsigned index, uint32_t value)
{
    assert(index < MAX_SGPRS);
    wave->sgprs[index] = value;
}

void wave_set_ttmp(struct wave *wave, unsigned index, uint32_t value)
{
    assert(index < MAX_TTMPS);
    wave->sgprs[REGISTER_TTMP + index] = value;
}

uint32_t *wave_vgpr(struct wave *wave, unsigned index)
{
    assert(index < wave->program->setup.vgprs);
    return wave->vgprs + index * wave->lanes;
}

void wave_fail(struct wave *wave, enum wave_fault_kind kind, const char *format, ...)
{
    if (wave->state == WAVE_FAULTED)
        return;
    wave->state = WAVE_FAULTED;
    *wave->fault = (struct wave_fault){.kind = kind};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(wave->fault->message, sizeof wave->fault->message, format, arguments);
    va_end(arguments);
}

/* `step` is NULL if the instruction could not be fetched. */
static void place_fault(const struct wave *wave, const struct step *step)
{
    struct wave_fault *fault = wave->fault;
    fault->pc = step ? step->address : wave->pc;
    size_t used = strlen(fault->message);
    char *end = fault->message + used;
    size_t room = sizeof fault->message - used;
    if (step)
        snprintf(end, room, " ('%s' at 0x%" PRIx64 ")", step->encoding->text, fault->pc);
    else
        snprintf(end, room, " (at 0x%" PRIx64 ")", fault->pc);
}

static inline struct step *step_after(struct wave *wave, struct step *step)
{
    if (wave->pc == step->end) {
        if (!step->following)
            step->following = program_find_step(wave);
        return step->following;
    }
    if (!step->target || step->target->address != wave->pc)
        step->target = program_find_step(wave);
    return step->target;
}

enum wave_state wave_run(struct wave *wave, unsigned quantum, struct wave_fault *fault)
{
    struct program *program = wave->program;
    memset(program->spans, 0, sizeof program->spans);
    wave->fault = fault;
    wave->state = WAVE_RUNNING;

    unsigned executed = 0, valu = 0;
    struct step *step = program_find_step(wave);
    while (step) {
        wave->pc = step->end;
        step->execute(wave, step->parts);
        valu += step->valu;
        if (++executed >= quantum || wave->state != WAVE_RUNNING)
            break;
        step = step_after(wave, step);
    }
    program->counters.instructions += executed;
    program->counters.valu_instructions += valu;
    if (wave->state == WAVE_FAULTED)
        place_fault(wave, step);
    return wave->state;
}
