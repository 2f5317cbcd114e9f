/* SPDX-License-Identifier: MIT */
#include "worker/functions.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "driver/base/memory.h"
#include "worker/facts.h"

/* A code object as built, or with one frame size written over the any-size kernel's. */
struct module {
    const struct gpu *gpu;
    uint32_t wave;
    const char *level;      /* as in the table of kernels */
    uint32_t resized_frame; /* 0: as built */
    struct code_object code;
    void *resized_image; /* HIP goes on reading an image after it has loaded it */
    hipModule_t handle;
    hsa_executable_t executable; /* the same image for bare queues, once one needs it */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct module *modules;
static size_t module_count;

static enum kernel_id kernel_of(const struct plan_launch *launch)
{
    if (!launch->kernel[0])
        return launch->frame ? KERNEL_ANY_SIZE : KERNEL_NO_SCRATCH;
    enum kernel_id id = kernel_find(launch->kernel);
    if (id == KERNEL_COUNT)
        worker_broken("the plan names an unknown kernel, '%s'", launch->kernel);
    return id;
}

static _Noreturn void cannot_load(const struct module *module, enum kernel_id kernel,
                                  const struct error *cause)
{
    worker_broken("cannot load %s on agent %u (%s): %s", kernel_table[kernel].symbol,
                  module->gpu->index, module->gpu->agent->name, cause->message);
}

/* The spilling kernels lie beside the code object that was picked. */
static void read_level(struct module *module, enum kernel_id kernel)
{
    char *path = text_format("%s.%s", module->code.path, module->level);
    code_object_free(&module->code);
    struct error error;
    if (!code_object_read(&module->code, path, &error))
        cannot_load(module, kernel, &error);
    free(path);
}

static void load(struct module *module, enum kernel_id kernel)
{
    const struct gpu *gpu = module->gpu;
    struct error error;
    if (!platform->pick_code(&module->code, gpu->agent, module->wave, &error))
        cannot_load(module, kernel, &error);

    if (module->level)
        read_level(module, kernel);

    const void *image = module->code.image;
    if (module->resized_frame) {
        module->resized_image =
            platform->resize_frame(&module->code, module->resized_frame, &error);
        if (!module->resized_image)
            cannot_load(module, kernel, &error);
        image = module->resized_image;
    }

    /* Only loading tells whether a runtime knows generic targets. Other failures look the same. */
    hipError_t status = hip.hipModuleLoadData(&module->handle, image);
    if (status == HIP_ERROR_NO_BINARY_FOR_GPU && strstr(module->code.isa, "-generic")) {
        error_set(&error, "this runtime does not accept %s; build with GPU_TARGETS=%s",
                  module->code.path, isa_processor(gpu->agent->isa).name);
        cannot_load(module, kernel, &error);
    }
    require_hip("hipModuleLoadData", status);
}

static bool is_same_level(const char *one, const char *other)
{
    return one && other ? strcmp(one, other) == 0 : one == other;
}

static const struct module *find_or_load(struct module wanted, enum kernel_id kernel)
{
    for (size_t i = 0; i < module_count; i++)
        if (modules[i].gpu == wanted.gpu && modules[i].wave == wanted.wave &&
            is_same_level(modules[i].level, wanted.level) &&
            modules[i].resized_frame == wanted.resized_frame)
            return &modules[i];
    load(&wanted, kernel);
    struct module *module = ARRAY_APPEND(modules, module_count);
    *module = wanted;
    return module;
}

static void load_executable(struct module *module)
{
    const void *image = module->resized_image ? module->resized_image : module->code.image;
    hsa_code_object_reader_t reader;
    REQUIRE_HSA(hsa_code_object_reader_create_from_memory, image, module->code.image_bytes,
                &reader);
    REQUIRE_HSA(hsa_executable_create_alt, HSA_PROFILE_BASE,
                HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT, NULL, &module->executable);
    REQUIRE_HSA(hsa_executable_load_agent_code_object, module->executable,
                module->gpu->agent->handle, reader, NULL, NULL);
    REQUIRE_HSA(hsa_executable_freeze, module->executable, NULL);
}

static void find_object(const struct module *module, struct function *function)
{
    /* All at once, since a later step may leave no memory for them. */
    for (size_t i = 0; i < module_count; i++)
        if (modules[i].gpu == module->gpu && !modules[i].executable.handle)
            load_executable(&modules[i]);
    hsa_executable_symbol_t symbol;
    char *name = text_format("%s.kd", kernel_table[function->kernel].symbol);
    REQUIRE_HSA(hsa_executable_get_symbol_by_name, module->executable, name,
                &module->gpu->agent->handle, &symbol);
    free(name);
    REQUIRE_HSA(hsa_executable_symbol_get_info, symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT,
                &function->object);
    REQUIRE_HSA(hsa_executable_symbol_get_info, symbol,
                HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_GROUP_SEGMENT_SIZE, &function->group_bytes);
    REQUIRE_HSA(hsa_executable_symbol_get_info, symbol,
                HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_SIZE, &function->argument_bytes);
}

struct function function_for(const struct gpu *gpu, const struct plan_launch *launch,
                             bool on_bare_queue)
{
    struct function function = {.kernel = kernel_of(launch)};
    const char *symbol = kernel_table[function.kernel].symbol;
    struct module wanted = {
        .gpu = gpu, .wave = (uint32_t)launch->wave, .level = kernel_table[function.kernel].level};
    if (function.kernel == KERNEL_ANY_SIZE)
        wanted.resized_frame = (uint32_t)launch->frame;

    pthread_mutex_lock(&lock);
    const struct module *module = find_or_load(wanted, function.kernel);
    const struct code_kernel *compiled = code_object_kernel(&module->code, symbol);
    if (!compiled)
        worker_broken("%s has no kernel %s", module->code.path, symbol);
    if (function.kernel != KERNEL_NO_SCRATCH && !wanted.resized_frame && !compiled->frame &&
        !compiled->dynamic_stack)
        worker_broken("the compiler left %s in %s without scratch", symbol, module->code.path);
    function.frame = wanted.resized_frame ? wanted.resized_frame : compiled->frame;
    function.dynamic_stack = compiled->dynamic_stack;
    if (on_bare_queue)
        find_object(module, &function);
    else
        REQUIRE_HIP(hipModuleGetFunction, &function.handle, module->handle, symbol);
    pthread_mutex_unlock(&lock);
    return function;
}
