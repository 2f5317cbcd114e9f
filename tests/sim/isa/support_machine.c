/* SPDX-License-Identifier: MIT */
#include "tests/sim/isa/support_machine.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "tests/unit.h"

uint64_t machine_map(struct machine_memory *memory, const void *host, size_t bytes, bool writable)
{
    assert_true(memory->count < MACHINE_MAX_SPANS);
    memory->spans[memory->count++] = (struct memory_span){
        .address = (uintptr_t)host, .bytes = bytes, .host = (uint8_t *)host, .writable = writable};
    return (uintptr_t)host;
}

static bool translate(void *context, uint64_t address, struct memory_span *span)
{
    const struct machine_memory *memory = context;
    for (size_t i = 0; i < memory->count; i++) {
        *span = memory->spans[i];
        if (address - span->address < span->bytes)
            return true;
    }
    return false;
}

struct program_setup machine_program(struct machine_memory *memory, unsigned lanes, unsigned vgprs)
{
    return (struct program_setup){.translate = translate,
                                  .context = memory,
                                  .lanes = lanes,
                                  .vgprs = vgprs,
                                  .shared_aperture = UINT64_C(1) << 48,
                                  .private_aperture = UINT64_C(2) << 48};
}

void machine_load_runtime(char *program)
{
    const char *prefix = getenv("SCRATCHCHECK_ROCM");
    char folder[PATH_MAX], path[PATH_MAX + NAME_MAX];
    snprintf(folder, sizeof folder, "%s/lib", prefix ? prefix : DEFAULT_ROCM);

    /* A runtime that brings its own libc has to be started by its own loader; AT_BASE is 0 then. */
    snprintf(path, sizeof path, "%s/ld-linux-x86-64.so.2", folder);
    if (getauxval(AT_BASE) != 0 && access(path, X_OK) == 0)
        execv(path, (char *[]){path, "--library-path", folder, program, NULL});

    snprintf(path, sizeof path, "%s/libhsa-runtime64.so.1", folder);
    if (!dlopen(access(path, F_OK) == 0 ? path : "libhsa-runtime64.so.1", RTLD_LAZY)) {
        fprintf(stderr, "%s\n", dlerror());
        exit(EXIT_FAILURE);
    }
}
