/* SPDX-License-Identifier: MIT */
#include "sim/isa/program.h"

#include <stdlib.h>

static enum host_variant best_variant(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2"))
        return HOST_AVX2;
#endif
    return HOST_PORTABLE;
}

static void adopt_setup(struct program *program, const struct program_setup *setup)
{
    program->setup = *setup;
    /* From gfx90a on, the descriptor's count includes the accumulation registers. */
    if (setup->vgprs > MAX_VGPRS)
        program->setup.vgprs = MAX_VGPRS;
    program->variant = setup->portable ? HOST_PORTABLE : best_variant();
}

struct program *program_create(struct isa *isa, const struct program_setup *setup,
                               struct error *error)
{
    if ((setup->lanes != MAX_LANES && setup->lanes != MAX_LANES / 2) || setup->vgprs == 0) {
        error_set(error, "no wave has %u lanes and %u vector registers", setup->lanes,
                  setup->vgprs);
        return NULL;
    }
    struct program *program = calloc(1, sizeof *program);
    if (!program) {
        error_set(error, "out of memory");
        return NULL;
    }
    program->isa = isa;
    adopt_setup(program, setup);
    return program;
}

static bool is_still_there(struct program *program, const struct step *step)
{
    const struct encoding *encoding = step->encoding;
    const uint8_t *code = program_memory(program, step->address, encoding->bytes, false);
    return code && memcmp(code, encoding->code, encoding->bytes) == 0;
}

bool program_restart(struct program *program, const struct program_setup *setup)
{
    const struct program_setup before = program->setup;
    adopt_setup(program, setup);
    program->counters = (struct program_counters){0};
    program->grid_barriers_passed = program->waves_at_grid_barrier = 0;
    memset(program->spans, 0, sizeof program->spans);
    bool fits = program->setup.vgprs == before.vgprs && setup->lanes == before.lanes &&
                setup->portable == before.portable;
    for (const struct step *step = program->newest; fits && step; step = step->older)
        fits = is_still_there(program, step);
    return fits;
}

void program_destroy(struct program *program)
{
    if (!program)
        return;
    for (struct step *step = program->newest, *older; step; step = older) {
        older = step->older;
        free(step);
    }
    free(program);
}

struct program_counters program_counters(const struct program *program)
{
    return program->counters;
}

bool program_find_span(struct program *program, uint64_t address)
{
    struct memory_span *spans = program->spans;
    size_t place = 0;
    while (place < CACHED_SPANS - 1 && address - spans[place].address >= spans[place].bytes)
        place++;
    struct memory_span span = spans[place];
    if (address - span.address >= span.bytes &&
        !program->setup.translate(program->setup.context, address, &span))
        return false;
    for (; place > 0; place--)
        spans[place] = spans[place - 1];
    spans[0] = span;
    return true;
}

static void execute_with_accumulators(struct wave *wave, const struct instruction *instruction)
{
    if (wave->has_accumulators || wave_add_accumulators(wave))
        instruction->execute(wave, instruction);
}

static void execute_pair(struct wave *wave, const struct instruction *parts)
{
    parts[0].execute(wave, &parts[0]);
    parts[1].execute(wave, &parts[1]);
}

/* Both halves of a pair see the registers as they were before it. */
static void execute_dependent_pair(struct wave *wave, const struct instruction *parts)
{
    uint32_t before[MAX_LANES], after[MAX_LANES];
    uint32_t *row = vector_row(wave, &parts[0].operands[0], 0);
    size_t bytes = wave->lanes * sizeof *row;
    memcpy(before, row, bytes);
    parts[0].execute(wave, &parts[0]);
    memcpy(after, row, bytes);
    memcpy(row, before, bytes);
    parts[1].execute(wave, &parts[1]);
    memcpy(row, after, bytes);
}

static bool uses_vgpr(const struct instruction *instruction, unsigned index)
{
    for (size_t place = 0; place < MAX_OPERANDS; place++) {
        const struct operand *operand = &instruction->operands[place];
        if (operand->kind == OPERAND_VECTOR && operand->index == index)
            return true;
    }
    return false;
}

/* Copies the decoded instruction into the step. False if it names a register that waves lack. */
static bool link_step(const struct program *program, struct step *step)
{
    const struct decoded *decoded = &step->encoding->decoded;
    step->valu = decoded->valu;
    step->execute = decoded->execute[0][program->variant];
    for (size_t part = 0; part < decoded->part_count; part++) {
        step->parts[part] = decoded->parts[part];
        step->parts[part].execute = decoded->execute[part][program->variant];
        for (size_t place = 0; place < MAX_OPERANDS; place++) {
            struct operand *operand = &step->parts[part].operands[place];
            if (operand->kind != OPERAND_VECTOR)
                continue;
            if (operand->index + operand->words > program->setup.vgprs ||
                (operand->accumulator && decoded->part_count > 1))
                return false;
            if (operand->accumulator) {
                operand->index += program->setup.vgprs;
                step->execute = execute_with_accumulators;
            }
        }
    }
    if (decoded->part_count > 1)
        step->execute = uses_vgpr(&step->parts[1], step->parts[0].operands[0].index)
                            ? execute_dependent_pair
                            : execute_pair;
    return true;
}

static const struct encoding *fetch(struct wave *wave)
{
    uint8_t code[MAX_ENCODING_BYTES];
    size_t bytes = 0;
    for (; bytes < sizeof code; bytes += sizeof(uint32_t)) {
        const uint8_t *word = program_memory(wave->program, wave->pc + bytes, 4, false);
        if (!word)
            break;
        memcpy(code + bytes, word, sizeof(uint32_t));
    }
    if (!bytes) {
        wave_fail(wave, WAVE_FAULT_MEMORY, "no code is mapped");
        wave->fault->address = wave->pc;
        return NULL;
    }
    struct error error;
    enum wave_fault_kind kind;
    const struct encoding *encoding = isa_decode(wave->program->isa, code, bytes, &kind, &error);
    if (!encoding)
        wave_fail(wave, kind, "%s", error.message);
    return encoding;
}

struct step *program_find_step(struct wave *wave)
{
    struct program *program = wave->program;
    struct step **bucket = &program->buckets[wave->pc / sizeof(uint32_t) % STEP_BUCKETS];
    for (struct step *step = *bucket; step; step = step->next_in_bucket)
        if (step->address == wave->pc)
            return step;

    const struct encoding *encoding = fetch(wave);
    if (!encoding)
        return NULL;
    struct step *step = malloc(sizeof *step);
    if (!step) {
        wave_fail(wave, WAVE_FAULT_UNSUPPORTED, "out of host memory");
        return NULL;
    }
    *step = (struct step){.address = wave->pc,
                          .end = wave->pc + encoding->bytes,
                          .encoding = encoding,
                          .next_in_bucket = *bucket,
                          .older = program->newest};
    if (!link_step(program, step)) {
        wave_fail(wave, WAVE_FAULT_ILLEGAL, "'%s' needs more than the kernel's %u vector registers",
                  encoding->text, program->setup.vgprs);
        free(step);
        return NULL;
    }
    *bucket = program->newest = step;
    return step;
}
