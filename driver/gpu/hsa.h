/* SPDX-License-Identifier: MIT */
/* The ROCr functions that the worker calls. */
#ifndef DRIVER_GPU_HSA_H
#define DRIVER_GPU_HSA_H

#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>

#define HSA_FUNCTIONS(X)                                                                           \
    X(hsa_init)                                                                                    \
    X(hsa_shut_down)                                                                               \
    X(hsa_status_string)                                                                           \
    X(hsa_iterate_agents)                                                                          \
    X(hsa_agent_get_info)                                                                          \
    X(hsa_agent_iterate_isas)                                                                      \
    X(hsa_isa_get_info_alt)                                                                        \
    X(hsa_queue_create)                                                                            \
    X(hsa_amd_queue_set_priority)                                                                  \
    X(hsa_queue_destroy)                                                                           \
    X(hsa_queue_load_read_index_scacquire)                                                         \
    X(hsa_queue_add_write_index_relaxed)                                                           \
    X(hsa_signal_create)                                                                           \
    X(hsa_signal_destroy)                                                                          \
    X(hsa_signal_load_scacquire)                                                                   \
    X(hsa_signal_store_screlease)                                                                  \
    X(hsa_code_object_reader_create_from_memory)                                                   \
    X(hsa_executable_create_alt)                                                                   \
    X(hsa_executable_load_agent_code_object)                                                       \
    X(hsa_executable_freeze)                                                                       \
    X(hsa_executable_get_symbol_by_name)                                                           \
    X(hsa_executable_symbol_get_info)                                                              \
    X(hsa_amd_memory_fill)                                                                         \
    X(hsa_amd_agent_iterate_memory_pools)                                                          \
    X(hsa_amd_memory_pool_get_info)                                                                \
    X(hsa_amd_agent_memory_pool_get_info)                                                          \
    X(hsa_amd_memory_pool_allocate)                                                                \
    X(hsa_amd_memory_pool_free)                                                                    \
    X(hsa_amd_memory_lock_to_pool)                                                                 \
    X(hsa_amd_async_function)

struct hsa_functions {
/* NOLINTNEXTLINE(bugprone-macro-parentheses): a declarator takes none. */
#define HSA_MEMBER(name) __typeof__(name) *name;
    HSA_FUNCTIONS(HSA_MEMBER)
#undef HSA_MEMBER
    /* NULL before ROCm 6.1. */
    hsa_status_t (*hsa_amd_agent_set_async_scratch_limit)(hsa_agent_t, size_t);
};

/* A process has one runtime. libraries_load() fills this in. */
extern struct hsa_functions hsa;

const char *hsa_status_text(hsa_status_t status);

#endif
