/* SPDX-License-Identifier: MIT */
#include "driver/gpu/libraries.h"

#include <dlfcn.h>

#include "driver/base/file.h"
#include "driver/base/memory.h"
#include "driver/gpu/hip.h"
#include "driver/gpu/hsa.h"

struct hip_functions hip;
struct hsa_functions hsa;

#define HSA_SYMBOL(name) {#name, (void **)&hsa.name},
#define HIP_SYMBOL(name, parameters) {#name, (void **)&hip.name},

static const struct library_symbol hsa_symbols[] = {HSA_FUNCTIONS(HSA_SYMBOL)};
static const struct library_symbol hip_symbols[] = {HIP_SYMBOL(hipGetErrorName, )
                                                        HIP_FUNCTIONS(HIP_SYMBOL)};

void *library_load(const char *path, const struct library_symbol *symbols, size_t count,
                   struct error *error)
{
    void *library = dlopen(path, RTLD_LAZY | RTLD_GLOBAL);
    if (!library) {
        error_set(error, "cannot load %s: %s", path, dlerror());
        return NULL;
    }
    for (size_t i = 0; i < count; i++) {
        *symbols[i].address = dlsym(library, symbols[i].name);
        if (!*symbols[i].address) {
            error_set(error, "%s is too old: it has no %s", path, symbols[i].name);
            return NULL;
        }
    }
    return library;
}

static bool check_hsa_seen_from(void *scope, const char *hsa_path, struct error *error)
{
    Dl_info found;
    if (!dladdr(dlsym(scope, "hsa_init"), &found))
        return error_set(error, "HIP does not use %s, or any other ROCr", hsa_path);
    if (!file_is_same(found.dli_fname, hsa_path))
        return error_set(error, "HIP would use %s instead of %s", found.dli_fname, hsa_path);
    return true;
}

bool libraries_load(const char *hsa_path, const char *hip_path, struct error *error)
{
    /* ROCr goes first: HIP's RPATH beats any search path, but not a library already loaded. */
    void *hsa_library = library_load(hsa_path, hsa_symbols, COUNT_OF(hsa_symbols), error);
    if (!hsa_library)
        return false;
    *(void **)&hsa.hsa_amd_agent_set_async_scratch_limit =
        dlsym(hsa_library, "hsa_amd_agent_set_async_scratch_limit");

    /* The global scope would show a preloaded ROCr, and HIP's own a second copy. */
    void *hip_library = library_load(hip_path, hip_symbols, COUNT_OF(hip_symbols), error);
    return hip_library && check_hsa_seen_from(RTLD_DEFAULT, hsa_path, error) &&
           check_hsa_seen_from(hip_library, hsa_path, error);
}

const char *hsa_status_text(hsa_status_t status)
{
    const char *text;
    return hsa.hsa_status_string(status, &text) == HSA_STATUS_SUCCESS ? text : "unknown HSA status";
}
