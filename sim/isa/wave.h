/* SPDX-License-Identifier: MIT */
/*
 * The AMDGCN interpreter, as the command processor sees it. Three objects, each inside the last:
 *
 *   isa      one per GPU, shared by all threads. It knows instructions by their encoding and not by
 *            their address, so loading other code needs no flush.
 *   program  serves one dispatch at a time. It and its waves belong to one thread at a time.
 *   wave     registers and a program counter.
 */
#ifndef SIM_ISA_WAVE_H
#define SIM_ISA_WAVE_H

#include <stdbool.h>
#include <stdint.h>

#include "common/error.h"

enum {
    GPU_CLOCK_KHZ = 100000 /* the constant clock, of waves and of timestamps */
};

struct caches;
struct isa;
struct program;
struct wave;

/* `target` is a name such as "gfx90a". The disassembler is looked for at the first instruction. */
struct isa *isa_create(const char *target, struct error *error);
void isa_destroy(struct isa *isa);

/* GPU addresses from `address` to `address + bytes - 1`, which the host sees at `host`. */
struct memory_span {
    uint64_t address;
    uint64_t bytes;
    uint8_t *host;
    bool writable;
};

/*
 * Gives a span that holds `address`, the larger the better, or false if nothing is mapped there.
 * The span must stay valid until wave_run returns; none is kept beyond that.
 */
typedef bool memory_translate_fn(void *context, uint64_t address, struct memory_span *span);

struct program_setup {
    memory_translate_fn *translate;
    void (*interrupt)(void *context, uint32_t event_id);
    void *context;
    unsigned lanes; /* 32 or 64 */
    unsigned vgprs; /* as the kernel descriptor grants them; using more is a fault */
    /* Bases of the two 4 GiB windows through which flat pointers reach scratch and LDS. */
    uint64_t private_aperture;
    uint64_t shared_aperture;
    bool portable; /* do not use AVX2 even if the host has it */
};

struct program_counters {
    uint64_t instructions;
    uint64_t valu_instructions;
};

struct program *program_create(struct isa *isa, const struct program_setup *setup,
                               struct error *error);
/*
 * Readies a program that has no waves for another dispatch, with the instructions that it has
 * linked. False if the setup has other registers, or memory no longer holds those instructions.
 */
bool program_restart(struct program *program, const struct program_setup *setup);
/* Destroy its waves first. */
void program_destroy(struct program *program);
/* Summed over all of its waves so far. */
struct program_counters program_counters(const struct program *program);

struct wave_setup {
    uint64_t pc;
    uint64_t exec;
    uint64_t flat_scratch; /* the wave's base where scratch is architected, else 0 */
    /* With `guarded`, a scratch access outside slot_begin .. slot_end - 1 is a fault. */
    bool guarded;
    uint64_t slot_begin;
    uint64_t slot_end;
    struct caches *caches; /* NULL if no other CU can write what this wave has */
    unsigned cu;
    bool needs_write_back; /* it shares no second-level cache with some other CUs */
    uint8_t *lds;          /* the work-group's, shared by its waves; NULL if it has none */
    uint32_t lds_bytes;
};

/* Registers start as junk, the same every time. NULL if the host is out of memory. */
struct wave *wave_create(struct program *program, const struct wave_setup *setup);
void wave_destroy(struct wave *wave);

void wave_set_sgpr(struct wave *wave, unsigned index, uint32_t value);
/* From gfx12 on, work-group ids arrive in ttmp9 (x) and ttmp7 (y, and z in the upper half). */
void wave_set_ttmp(struct wave *wave, unsigned index, uint32_t value);
/* The register's value in each lane, to read or write. */
uint32_t *wave_vgpr(struct wave *wave, unsigned index);

enum wave_state {
    WAVE_RUNNING,  /* the quantum is used up */
    WAVE_SLEEPING, /* it executed s_sleep: let the others run first */
    WAVE_BARRIER,  /* run it again when the group's other waves have arrived or ended */
    WAVE_ENDED,
    WAVE_FAULTED,
};

enum wave_fault_kind {
    WAVE_FAULT_UNSUPPORTED,  /* the interpreter does not model this */
    WAVE_FAULT_ILLEGAL,      /* not an instruction, or a register that the wave does not have */
    WAVE_FAULT_MEMORY,       /* `address` is unmapped or read-only */
    WAVE_FAULT_OUTSIDE_SLOT, /* the scratch guard stopped an access to `address` */
    WAVE_FAULT_TRAP,         /* s_trap: the kernel aborted */
};

struct wave_fault {
    enum wave_fault_kind kind;
    uint64_t pc;
    uint64_t address;
    bool scratch;      /* the access was to private memory */
    char message[320]; /* the cause, with the instruction's text and address */
};

/* Executes from 1 to `quantum` instructions. `fault` is filled in for WAVE_FAULTED only. */
enum wave_state wave_run(struct wave *wave, unsigned quantum, struct wave_fault *fault);

#endif
