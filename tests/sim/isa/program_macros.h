/* SPDX-License-Identifier: MIT */
/* How a program of the differential test is written, so that both sides can compile it. */
#ifndef TESTS_SIM_ISA_PROGRAM_MACROS_H
#define TESTS_SIM_ISA_PROGRAM_MACROS_H

#include "tests/sim/isa/programs.h"

#define INLINE static inline __attribute__((always_inline))
#define NOT_INLINE static __attribute__((noinline))

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef u16 u16x2 __attribute__((vector_size(4)));
typedef int16_t i16x2 __attribute__((vector_size(4)));

#ifdef __AMDGCN__
#define GLOBAL __attribute__((address_space(1)))
#define CONSTANT __attribute__((address_space(4)))
#define SHARED static __attribute__((address_space(3), loader_uninitialized))
#define CONCEAL(value) __asm__ volatile("" : "+v"(value) : : "memory")
#define FIRST_INPUT_OF(source) (u32) __builtin_amdgcn_ds_bpermute((int)(source) * 4, (int)in[0])
#define FLOAT_ADD(place, value) __atomic_fetch_add(place, value, __ATOMIC_RELAXED)
#define ENTRY(name)                                                                                \
    __attribute__((amdgpu_kernel, visibility("default"))) void name(                               \
        GLOBAL struct lane_memory *lanes, CONSTANT const struct uniform_memory *uniform)           \
    {                                                                                              \
        unsigned lane = __builtin_amdgcn_workitem_id_x();                                          \
        run_##name((u32 *)lanes[lane].in, (u32 *)lanes[lane].out, (const u32 *)uniform->in, lane); \
    }
#else
#define SHARED static
#define CONCEAL(value) __asm__ volatile("" : "+r"(value) : : "memory")
#define FIRST_INPUT_OF(source) ((const struct lane_memory *)in - lane)[source].in[0]
#define FLOAT_ADD(place, value) (*(place) += (value))
#define ENTRY(name)                                                                                \
    void host_##name(struct lane_memory *lanes, const struct uniform_memory *uniform,              \
                     unsigned lane)                                                                \
    {                                                                                              \
        run_##name(lanes[lane].in, lanes[lane].out, uniform->in, lane);                            \
    }
#endif

#define PROGRAM(name)                                                                              \
    INLINE void run_##name(const u32 *in, u32 *out, const u32 *uniform, unsigned lane);            \
    ENTRY(name)                                                                                    \
    INLINE void run_##name(const u32 *in, u32 *out, const u32 *uniform, unsigned lane)

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define ORDER(a, b) (((a) < (b)) + 2 * ((a) == (b)))

/* Appends values to `out`, each as one word or as two. */
#define EMIT(...) EMIT_AS(u32, __VA_ARGS__)
#define EMIT_AS(type, ...)                                                                         \
    do {                                                                                           \
        const type values[] = {__VA_ARGS__};                                                       \
        __builtin_memcpy(out, values, sizeof values);                                              \
        out += sizeof values / (sizeof(u32));                                                      \
    } while (0)

#endif
