/* SPDX-License-Identifier: MIT */
/* With cache.h, all that differs between AMDGCN, built with no header or library, and nvcc. */
#ifndef KERNELS_PLATFORM_H
#define KERNELS_PLATFORM_H

#include "kernels/abi.h"

using word = abi_word;
using wide_word = unsigned long long;

#define INLINE inline __attribute__((device, always_inline))
#define NOT_INLINE static __attribute__((device, noinline))

struct position {
    word x, y, z;
};

#ifdef __HIP__

#define KERNEL                                                                                     \
    extern "C" __attribute__((global, amdgpu_flat_work_group_size(1, ABI_MAX_BLOCK))) void
/* Clang 23 prefers a number of waves, but the most waves still leave a lane over 32 registers. */
#pragma clang diagnostic ignored "-Wdeprecated-declarations"
#define KERNEL_WITH_REGISTERS(count) KERNEL __attribute__((amdgpu_num_vgpr(count)))

constexpr word PLACEHOLDER_WORDS = 16384;

using word4 = word __attribute__((ext_vector_type(4)));
using private_word = __attribute__((address_space(5))) word;

INLINE position group_position()
{
    return {__builtin_amdgcn_workgroup_id_x(), __builtin_amdgcn_workgroup_id_y(),
            __builtin_amdgcn_workgroup_id_z()};
}

INLINE position item_position()
{
    return {__builtin_amdgcn_workitem_id_x(), __builtin_amdgcn_workitem_id_y(),
            __builtin_amdgcn_workitem_id_z()};
}

/* About two microseconds. */
INLINE void nap()
{
    __builtin_amdgcn_s_sleep(64);
}

template <class Value> INLINE Value device_add(Value *address, Value value)
{
    return __hip_atomic_fetch_add(address, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}

INLINE word device_exchange(word *address, word value)
{
    return __hip_atomic_exchange(address, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}

INLINE wide_word device_load(wide_word *address)
{
    return __hip_atomic_load(address, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}

INLINE void device_replace(wide_word *address, wide_word expected, wide_word value)
{
    __hip_atomic_compare_exchange_strong(address, &expected, value, __ATOMIC_RELAXED,
                                         __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}

/* These two go past the caches, to where other lanes and the host see the word. */
INLINE word shared_load(word *address)
{
    return __builtin_amdgcn_readfirstlane(
        __hip_atomic_load(address, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_SYSTEM));
}

INLINE void shared_store(word *address, word value)
{
    __hip_atomic_store(address, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_SYSTEM);
}

/* The optimiser forgets what it knew of the value, and of memory. */
template <class Value> INLINE void conceal(Value &value)
{
    asm volatile("" : "+v"(value) : : "memory");
}

/* Forgets the value alone, so that arithmetic on it stays as it is written. */
INLINE word opaque(word value)
{
    asm("" : "+v"(value));
    return value;
}

INLINE void keep_in_memory(word *array)
{
    asm volatile("" : : "v"((private_word *)array) : "memory");
}

/*
 * The whole private segment, whatever size the host wrote into the descriptor. Starting from
 * address 0 leaves no word out, wherever a compiler puts the placeholder.
 */
template <class Use> INLINE void with_whole_frame(word, Use use)
{
    word placeholder[PLACEHOLDER_WORDS];
    keep_in_memory(placeholder);
    word start = 0;
    asm volatile("" : "+s"(start));
    /* A base known to be small and aligned lets offsets fold into the instructions. */
    use((word *)(private_word *)(unsigned long)(start & 0xff0));
}

#else

#define KERNEL extern "C" __global__ __launch_bounds__(ABI_MAX_BLOCK, 2) void
#define KERNEL_WITH_REGISTERS(count) extern "C" __global__ __maxnreg__(count) void

using word4 = uint4;

INLINE position group_position()
{
    return {blockIdx.x, blockIdx.y, blockIdx.z};
}

INLINE position item_position()
{
    return {threadIdx.x, threadIdx.y, threadIdx.z};
}

INLINE void nap()
{
    __nanosleep(2000);
}

template <class Value> INLINE Value device_add(Value *address, Value value)
{
    return atomicAdd(address, value);
}

INLINE word device_exchange(word *address, word value)
{
    return atomicExch(address, value);
}

INLINE wide_word device_load(wide_word *address)
{
    return *(volatile wide_word *)address;
}

INLINE void device_replace(wide_word *address, wide_word expected, wide_word value)
{
    atomicCAS(address, expected, value);
}

INLINE word shared_load(word *address)
{
    return *(volatile word *)address;
}

INLINE void shared_store(word *address, word value)
{
    *(volatile word *)address = value;
}

/* ptxas sees through an empty asm statement, but not through a lane's exchange with itself. */
INLINE void conceal(word &value)
{
    value = __shfl_xor_sync(__activemask(), value, 0);
}

INLINE void conceal(word *&pointer)
{
    asm volatile("" : "+l"(pointer) : : "memory");
}

INLINE word opaque(word value)
{
    asm("" : "+r"(value));
    return value;
}

INLINE void keep_in_memory(word *array)
{
    asm volatile("" : : "l"(array) : "memory");
}

/* A cubin's frame cannot be rewritten, so the host raises the stack limit instead. */
template <class Use> INLINE void with_whole_frame(word words, Use use)
{
    use((word *)alloca(words * sizeof(word)));
}

#endif
#endif
